subroutine in_c() bind(c)
end subroutine
