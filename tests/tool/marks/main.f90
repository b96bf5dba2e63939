program marks
  use papiary
  implicit none
  interface
    subroutine in_c() bind(c)
    end subroutine
  end interface
  character(len=32) :: padded = 'in Fortran'
  integer :: i

  do i = 1, 3
    call papiary_begin_region(padded)
    call in_c()
    call papiary_end_region('in Fortran')
  end do
end program
