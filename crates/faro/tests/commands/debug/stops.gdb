# Prints the variables at each `int3` of a program, or its caller's if a `cld` follows.
set print repeats unlimited
set print frame-arguments none
set width unlimited
run
while $_isvoid($_exitcode)
  echo @\n
  if *(unsigned char *)$pc == 0xfc
    up-silently
  end
  frame
  info args
  info locals
  continue
end
