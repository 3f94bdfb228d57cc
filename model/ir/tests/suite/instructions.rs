//! Function bodies.

use archeck_ir::{Instruction, Operation};

use crate::{SAMPLES, find_body, format_node, parse_valid};

/// Parses `text` where `%p` is local 0, `%n` is local 1, `@g` is symbol 0 and `%next` is block 1.
fn parse_instruction(text: &str) -> Instruction {
    let end =
        if text.starts_with(['%', '#']) || text.contains("call ") { "unreachable" } else { "" };
    let module = parse_valid(&format!(
        "declare void @g()\ndefine void @f(ptr %p, i8 %n) {{\n{text}\n{end}\nnext: ret void\n}}"
    ));
    find_body(&module, "f").blocks[0][0].clone()
}

/// Each case is an instruction and its expected operation, on consecutive lines.
fn assert_operations(cases: &str) {
    let lines: Vec<_> = cases.trim().lines().map(str::trim).collect();
    for case in lines.chunks(2) {
        let instruction = parse_instruction(&case[0].replace(" \\n ", "\n"));
        assert_eq!(format_node(&instruction.operation), case[1], "{}", case[0]);
    }
}

#[test]
fn memory_instructions_keep_their_operands() {
    assert_operations(
        r#"
        %r = alloca i8, align 1, addrspace(0)
        Alloca { type_id: _, count: None, alignment: 1 }
        %r = alloca i8, i8 %n, align 64
        Alloca { type_id: _, count: Some({ Local(1) }), alignment: 64 }
        %r = load volatile i8, ptr %p, align 1, !range !1
        Load { type_id: _, address: { Local(0) }, ordering: None }
        %r = load atomic volatile i8, i8* %p syncscope("x") acquire, align 1
        Load { type_id: _, address: { Local(0) }, ordering: Some(Acquire) }
        store atomic i8 %n, ptr %p unordered, align 1 \n unreachable
        Store { value: { Local(1) }, address: { Local(0) }, ordering: Some(Unordered) }
        %r = atomicrmw volatile umax ptr %p, i8 %n release, align 1
        AtomicRmw { operator: UMax, address: { Local(0) }, value: { Local(1) }, ordering: Release }
        %r = cmpxchg weak volatile ptr %p, i8 %n, i8 2 acq_rel monotonic
        CmpXchg { address: { Local(0) }, expected: { Local(1) }, new: { Integer(2) }, is_weak: true, ordering: AcqRel, failure_ordering: Monotonic }
        fence seq_cst \n unreachable
        Fence(SeqCst)
        fence syncscope("singlethread") seq_cst \n unreachable
        Unreachable
        %r = getelementptr inbounds nuw [2 x i8], ptr %p, i8 0, i8 %n, !dbg !1
        GetElementPtr { type_id: _, base: { Local(0) }, indices: [{ Integer(0) }, { Local(1) }] }
        %r = va_arg ptr %p, i8
        VaArg { list: { Local(0) }, type_id: _ }
        "#,
    );
}

#[test]
fn arithmetic_instructions_keep_their_operands() {
    assert_operations(
        "
        %r = add nuw nsw i8 %n, 1
        Binary { operator: Add, left: { Local(1) }, right: { Integer(1) }, is_nsw: true }
        %r = or disjoint future_flag(1) i8 %n, 1
        Binary { operator: Or, left: { Local(1) }, right: { Integer(1) }, is_nsw: false }
        %r = fneg nnan nsz float 1.0
        FNeg({ Float(1.0) })
        %r = icmp samesign sle i8 %n, 1
        ICmp { predicate: Sle, left: { Local(1) }, right: { Integer(1) } }
        %r = fcmp fast ule double 1.0, 2.0
        FCmp { predicate: 13, left: { Float(1.0) }, right: { Float(2.0) } }
        %r = zext nneg i8 %n to i32
        Cast { operator: ZExt, value: { Local(1) }, type_id: _ }
        %r = ptrtoaddr ptr %p to i64
        Cast { operator: PtrToInt, value: { Local(0) }, type_id: _ }
        %r = select nnan i1 true, i8 %n, i8 2
        Select { condition: { Integer(1) }, if_true: { Local(1) }, if_false: { Integer(2) } }
        %r = freeze i8 %n
        Freeze({ Local(1) })
        %r = extractvalue { [2 x i8] } undef, 0, 1, !dbg !1
        ExtractValue { aggregate: { Undefined }, indices: [0, 1] }
        %r = insertvalue { i8 } poison, i8 %n, 0
        InsertValue { aggregate: { Undefined }, element: { Local(1) }, indices: [0] }
        ",
    );
}

#[test]
fn control_flow_keeps_its_blocks() {
    assert_operations(
        r#"
        br label %"next", !llvm.loop !1
        Br(1)
        br i1 true, label %next, label %0
        CondBr { condition: { Integer(1) }, if_true: 1, if_false: 0 }
        switch i8 %n, label %0 [ \n i8 -1, label %next \n i8 2, label %0 \n ], !dbg !1
        Switch { value: { Local(1) }, default: 0, cases: [(-1, 1), (2, 0)] }
        %r = phi i8 [ %r, %next ], [ 1, %0 ], !dbg !1
        Phi { type_id: _, incoming: [(Local(2), 1), (Integer(1), 0)] }
        ret void
        Ret(None)
        ret void ()* @g
        Ret(Some({ Symbol(0) }))
        resume i8 %n
        Resume({ Local(1) })
        %r = landingpad { ptr, i32 } \n cleanup \n catch ptr @g \n catch ptr null, !dbg !1
        LandingPad { type_id: _, is_cleanup: true, catches: [{ Symbol(0) }, { Zero }] }
        "#,
    );
}

#[test]
fn debug_intrinsics_and_records_are_the_same() {
    let record = parse_instruction("#dbg_declare(ptr %p, !1, !DIExpression(), !2)");
    let intrinsic = parse_instruction(
        "call void @llvm.dbg.declare(metadata i8* %p, metadata !1, metadata !DIExpression()) #1, !dbg !2",
    );
    assert_eq!(format_node(&record), format_node(&intrinsic));
    assert_eq!(record.location, Some(2));
    assert_operations(
        r#"
        #dbg_declare(ptr %p, !1, !DIExpression(), !2)
        DebugDeclare { address: Local(0), variable: 1, expression: Node { kind: "DIExpression", fields: [] } }
        #dbg_declare(!{}, !1, !3, !2)
        DebugDeclare { address: Undefined, variable: 1, expression: Reference(3) }
        #dbg_value(!DIArgList(i8 %n), !1, !DIExpression(), !2)
        Unreachable
        tail call void @llvm.dbg.label(metadata !1), !dbg !2
        Unreachable
        "#,
    );
}

#[test]
fn calls_keep_their_callees_and_arguments() {
    let plain = "false None None";
    for (text, callee, arguments, properties) in [
        ("call fastcc void %p() nounwind memory(none)", "Local(0)", "[]", plain),
        ("call void @g(/* (a * b) **/ i8 1 /**/)", "Symbol(0)", "[Integer(1)]", plain),
        ("call void bitcast (void ()* @g to void (i8)*)(i8 1)", "Symbol(0)", "[Integer(1)]", plain),
        (r#"call void asm sideeffect "a\09b", ""()"#, r#"Assembly("a\tb")"#, "[]", plain),
        (
            "%r = notail call range(i8 0, 2) i8 (ptr, ...) @g(ptr align 8 captures(none) null, i8 future(1) 2) #1",
            "Symbol(0)",
            "[Zero, Integer(2)]",
            plain,
        ),
        (
            r#"call void @g(ptr noundef blockaddress(@f, %next), metadata !"x")"#,
            "Symbol(0)",
            r#"[Unsupported("blockaddress"), Unsupported("metadata")]"#,
            plain,
        ),
        (
            r#"musttail call void @g() #1 [ "other"(i8 %n), "clang.arc.attachedcall"(ptr @g) ]"#,
            "Symbol(0)",
            "[]",
            "true Some(Symbol(0)) None",
        ),
        (
            "invoke void @g() #1\n to label %next unwind label %0, !dbg !1",
            "Symbol(0)",
            "[]",
            "false None Some((1, 0))",
        ),
    ] {
        let Operation::Call(call) = parse_instruction(text).operation else { panic!("{text}") };
        assert_eq!(format_node(&call.callee), callee);
        let values: Vec<_> = call.arguments.iter().map(|(operand, _)| &operand.value).collect();
        assert_eq!(format_node(&values), arguments);
        let actual = format!("{} {:?} {:?}", call.is_tail, call.attached_call, call.successors);
        assert_eq!(actual, properties);
    }
}

#[test]
fn unsupported_instructions_keep_their_names_results_and_locations() {
    for (text, expected) in [
        ("%r = shufflevector <1 x i8> <i8 1>, <1 x i8> undef, <1 x i32> undef", "shufflevector"),
        ("%r = future_opcode flag { i8, i8 } (%p, [1]), !other !3", "future_opcode"),
        ("%r = atomicrmw fmax ptr %p, float 1.0 seq_cst, align 4", "atomicrmw fmax"),
        ("%r = landingpad i8\n filter [0 x ptr] zeroinitializer", "landingpad filter"),
        ("indirectbr ptr %p, [label %next, label %next]", "indirectbr"),
        ("callbr void asm \"\", \"!i\"()\n to label %next [label %next]", "callbr"),
        ("switch i256 0, label %next [\n i256 1, label %next\n ]", "switch"),
    ] {
        let instruction = parse_instruction(&format!("{text}, !dbg !7"));
        assert!(matches!(instruction.operation, Operation::Unsupported(name) if name == expected));
        assert_eq!(instruction.result, text.starts_with('%').then_some(2), "{text}");
        assert_eq!(instruction.location, Some(7), "{text}");
    }
}

#[test]
fn blocks_are_in_textual_order() {
    let module = parse_valid(
        "define void @f(i8 %0) {\n br label %b\n \"a\\22:\": br label %1\n b: br label %\"a\\22:\"\n}",
    );
    let blocks = &find_body(&module, "f").blocks;
    let actual: Vec<_> = blocks.iter().map(|block| format_node(&block[0].operation)).collect();
    assert_eq!(actual, ["Br(2)", "Br(0)", "Br(1)"]);
}

#[test]
fn no_instruction_of_a_sample_is_lost() {
    for (sample, name, expected) in
        [(SAMPLES[0], "-[A run]", [4, 3, 4, 1]), (SAMPLES[1], "run", [7, 2, 10, 1])]
    {
        let module = parse_valid(sample);
        let lengths: Vec<_> = find_body(&module, name).blocks.iter().map(Vec::len).collect();
        assert_eq!(lengths, expected);
    }
}
