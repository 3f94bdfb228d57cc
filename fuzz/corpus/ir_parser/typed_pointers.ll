source_filename = "typed.m"
target triple = "arm64-apple-ios13.0.0"

%0 = type opaque
%node = type { %node*, [2 x %pair], void (%node)* }
%pair = type <{ i8, i64 }>

$shared = comdat any

@text = private unnamed_addr constant [3 x i8] c"a\0A\00", section "__TEXT,__cstring", align 1 #0
@shared = linkonce_odr global { i8*, float } { i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i32 0, i32 0), float 0x3FB99999A0000000 }, comdat, !dbg !0
@other = alias i8, i8* bitcast ({ i8*, float }* @shared to i8*)

define internal i32 @"\01-[A run]"(%0* noundef %self, %pair* byval(%pair) align 8 %0) #0 personality i8* bitcast (i32 (...)* @personality to i8*) !dbg !0 {
entry:
  %slot = alloca %node, i32 2, align 8
  call void @llvm.dbg.declare(metadata %node* %slot, metadata !1, metadata !DIExpression(DW_OP_deref)), !dbg !2
  %field = getelementptr inbounds %node, %node* %slot, i32 0, i32 0
  %1 = invoke i32 (...) @personality(%node** %field, i8 signext -1)
          to label %next unwind label %pad, !dbg !2

next:                                             ; preds = %entry
  %2 = phi i32 [ %1, %entry ], [ 0, %next ]
  call void asm sideeffect "mov\09fp, fp", ""()
  switch i32 %2, label %next [
    i32 0, label %exit
  ]

pad:
  %3 = landingpad { i8*, i32 }
          cleanup
          catch i8* null
  %4 = extractvalue { i8*, i32 } %3, 1
  %5 = insertvalue { i8*, i32 } undef, i32 %4, 1
  resume { i8*, i32 } %5

exit:
  ret i32 %2
}

declare i32 @personality(...)
declare void @llvm.dbg.declare(metadata, metadata, metadata) #0

attributes #0 = { nounwind "frame-pointer"="non-leaf" }

!llvm.ident = !{!3}
!0 = distinct !DISubprogram(name: "run", flags: DIFlagArtificial | DIFlagPrototyped)
!1 = !DILocalVariable(name: "slot", scope: !0)
!2 = !DILocation(line: 3, column: 7, scope: !0)
!3 = !{i32 1, !"clang", null}
