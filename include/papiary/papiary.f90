! Marks regions in Fortran 2003. With no profiler in the process they do nothing.
!
! Compile this file with the program, and link with -Wl,--export-dynamic-symbol=papiary_marker_1.
! The CMake target papiary::fortran does both.
module papiary
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: papiary_begin_region, papiary_end_region

  ! The start of the table in detail/marker.hpp, which never changes.
  type, bind(c) :: marker_table
    type(c_funptr) :: enter, begin, finish
  end type

  ! The process's profiler, or null. It has no initial value, so that the linker joins it with the
  ! definitions of C and C++. It is public only because compilers warn of a private name for C.
  type(c_ptr), bind(c, name="papiary_marker_1"), volatile, public :: papiary_detail_marker

  abstract interface
    subroutine table_entry(marker, name, length) bind(c)
      import :: c_ptr, c_char, c_size_t
      type(c_ptr), value :: marker
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

contains

  ! Enters a region, inside the one that this thread has open, until papiary_end_region. Trailing
  ! blanks are no part of the name.
  recursive subroutine papiary_begin_region(name)
    character(len=*), intent(in) :: name
    call mark(name, .true.)
  end subroutine

  ! Ends the innermost region of that name that this thread has begun.
  recursive subroutine papiary_end_region(name)
    character(len=*), intent(in) :: name
    call mark(name, .false.)
  end subroutine

  ! The procedures are recursive so that each thread has its own local variables.
  recursive subroutine mark(name, begins)
    character(len=*), intent(in) :: name
    logical, intent(in) :: begins
    type(c_ptr) :: marker
    type(marker_table), pointer :: table
    procedure(table_entry), pointer :: step

    marker = papiary_detail_marker
    if (.not. c_associated(marker)) return
    call c_f_pointer(marker, table)
    if (begins) then
      call c_f_procpointer(table%begin, step)
    else
      call c_f_procpointer(table%finish, step)
    end if
    call step(marker, name, int(len_trim(name), c_size_t))
  end subroutine
end module
