# Tells install-files.cmake that a package is being made, which is always for the whole system.
set(ENV{IBMMQ_PACKAGING} 1)
