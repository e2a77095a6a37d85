; A mask has a bit for each lane. Few machines run these, so the text is checked too.
; FLAGS: -mcpu=icelake-client
; NEEDS: avx512

; The sum has eight lanes, so it cannot take the select's mask of sixteen.
define <16 x i32> @other_lanes(<8 x i64> %x, <8 x i64> %y, i16 %bits) {
  %on = bitcast i16 %bits to <16 x i1>
  %sum = add <8 x i64> %x, %y
  %halves = bitcast <8 x i64> %sum to <16 x i32>
  %r = select <16 x i1> %on, <16 x i32> %halves, <16 x i32> zeroinitializer
  ret <16 x i32> %r
}
; RUN: 0x100000002, 0x300000004, 0x8001 -> <6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4>
; HAS: vmovdqu32

; The second statement overwrites a mask that the third still reads.
define i64 @copied_whole(i64 %bits) {
  %all = bitcast i64 %bits to <64 x i1>
  %off = call <64 x i1> asm "knotq $1, $0", "=k,k"(<64 x i1> %all)
  %moved = call <64 x i1> asm "kshiftrq $$4, $0, $0", "=k,0"(<64 x i1> %off)
  %both = call <64 x i1> asm "korq $2, $1, $0", "=k,k,k"(<64 x i1> %off, <64 x i1> %moved)
  %r = bitcast <64 x i1> %both to i64
  ret i64 %r
}
; RUN: 0x0fffffffffffffff -> 0xff00000000000000
; LACKS: kmovd
; LACKS: kmovw
