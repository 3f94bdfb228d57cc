module asm ".text"

@counter = thread_local global i64 ptrtoint (ptr getelementptr inbounds nuw (i8, ptr @counter, i64 4) to i64), align 8
@targets = constant [1 x ptr] [ptr blockaddress(@run, %9)]

define range(i32 0, 2) i32 @run(ptr captures(none) %0, <2 x half> %1) {
    #dbg_declare(ptr %0, !0, !DIExpression(DW_OP_plus_uconst, 8), !1)
    #dbg_value(i32 0, !0, !DIExpression(), !1)
  %3 = load atomic i32, ptr %0 acquire, align 4
  %4 = atomicrmw volatile add ptr %0, i32 1 syncscope("agent") seq_cst, align 4
  %5 = cmpxchg weak ptr %0, i32 %3, i32 %4 acq_rel monotonic, align 4
  %6 = icmp samesign ult i32 %3, 7
  %7 = tail call ptr @create(double -1.500000e+00, <2 x i8> <i8 1, i8 2>) [ "clang.arc.attachedcall"(ptr @create) ]
  br i1 %6, label %8, label %9

8:
  %lane = extractelement <2 x half> %1, i32 0, !dbg !1
  indirectbr ptr %7, [label %9]

9:
  %10 = zext nneg i1 %6 to i32
  %11 = or disjoint i32 %10, 2
  %12 = select i1 %6, i32 %11, i32 poison
  %13 = va_arg ptr %0, float
  %14 = fneg fast float %13
  %15 = fcmp nnan olt float %14, f0x3F800000
  %16 = freeze i32 %12
  fence release
  store atomic i32 %16, ptr %0 unordered, align 4
  br label %17

17:
  unreachable
}

declare !dbg !0 ptr @create(double, <2 x i8>)

!0 = !DILocalVariable(name: "x", arg: 1)
!1 = !DILocation(line: 1, scope: !0)
