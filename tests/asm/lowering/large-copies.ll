; A load and a store of a large aggregate call nothing where the source has no C library.
define void @freestanding(ptr %to, ptr %from) "no-builtins" {
  %all = load [60 x i64], ptr %from
  store [60 x i64] %all, ptr %to
  ret void
}
; LACKS: memmove

; A segment's base is not read where its prefix will do.
define void @from_segment(ptr %to, ptr addrspace(256) %from) {
  %all = load [12 x i64], ptr addrspace(256) %from
  store [12 x i64] %all, ptr %to
  ret void
}
; HAS: %gs:80(
; LACKS: rdgsbase
