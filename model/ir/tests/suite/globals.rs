//! Symbols, constants and metadata.

use archeck_ir::{Linkage, MAX_METADATA_ID, Metadata, SymbolKind, Type, Value};

use crate::{SAMPLES, find_body, find_symbol, find_variable, format_node, parse_valid};

fn parse_constant(text: &str) -> Value {
    let module = parse_valid(&format!("@x = global {text}, align 8"));
    find_variable(&module, "x").initializer.clone().unwrap()
}

#[test]
fn constants_have_their_values() {
    for (text, expected) in [
        ("i8 -1", "Integer(-1)"),
        ("i1 true", "Integer(1)"),
        ("i1 false", "Integer(0)"),
        ("i128 -170141183460469231731687303715884105728", &format!("Integer({})", i128::MIN)),
        ("ptr null", "Zero"),
        ("[2 x i8] zeroinitializer", "Zero"),
        ("i8 undef", "Undefined"),
        ("i8 poison", "Undefined"),
        (r#"[5 x i8] c";\\\22\FF\00""#, "Bytes([59, 92, 34, 255, 0])"),
        ("[1 x ptr] [ptr @x]", "Aggregate([{ Symbol(0) }])"),
        ("<{ i8, {} }> <{ i8 1, {} {} }>", "Aggregate([{ Integer(1) }, { Aggregate([]) }])"),
        ("i8* bitcast (i8** @x to i8*)", "Symbol(0)"),
        (
            "double bitcast (i64 1 to double)",
            "Expression(Cast { operator: BitCast, value: { Integer(1) }, type_id: _ })",
        ),
        (
            "ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @x, inrange i64 4)",
            "Expression(GetElementPtr { type_id: _, base: { Symbol(0) }, indices: [{ Integer(4) }] })",
        ),
        (
            "i8 sub nsw (i8 1, i8 2)",
            "Expression(Binary { operator: Sub, left: { Integer(1) }, right: { Integer(2) }, is_nsw: true })",
        ),
        (
            "i1 icmp ne (ptr @x, ptr null)",
            "Expression(ICmp { predicate: Ne, left: { Symbol(0) }, right: { Zero } })",
        ),
        ("<2 x i8> <i8 1, i8 2>", r#"Unsupported("vector")"#),
        ("<2 x i8> splat (i8 1)", r#"Unsupported("splat")"#),
        ("half 0xH3C00", r#"Unsupported("half")"#),
        ("i256 1", r#"Unsupported("i256")"#),
        ("ptr blockaddress(@f, %label)", r#"Unsupported("blockaddress")"#),
        ("ptr ptrauth (ptr @x, i32 0)", r#"Unsupported("ptrauth")"#),
        ("ptr no_cfi @x", r#"Unsupported("no_cfi")"#),
    ] {
        assert_eq!(format_node(&parse_constant(text)), expected, "{text}");
    }
}

#[test]
fn floats_keep_their_bits() {
    for (text, expected) in [
        ("double -1.500000e+00", -1.5),
        ("double -0.000000e+00", -0.0),
        ("double 0x3FB999999999999A", 0.1),
        ("double f0x3FB999999999999A", 0.1),
        ("float 0x3FB99999A0000000", 0.1_f32.into()),
        ("float f0x3DCCCCCD", 0.1_f32.into()),
        ("float 1.000000e-01", 0.1_f32.into()),
        ("float -inf", f64::NEG_INFINITY),
        ("double +qnan", f64::from_bits(0x7FF8 << 48)),
        ("double -snan(0x1)", f64::from_bits(0xFFF0 << 48 | 1)),
        ("float +nan(0x1)", f64::from_bits(0x7FF8 << 48 | 1 << 29)),
    ] {
        let Value::Float(actual) = parse_constant(text) else { panic!("{text} is not a float") };
        assert_eq!(actual.to_bits(), expected.to_bits(), "{text}");
    }
}

#[test]
fn variables_keep_their_properties() {
    let module = parse_valid(
        r#"@"\01a\22 é" = private thread_local(initialexec) unnamed_addr addrspace(0) constant i8 1, section "s, t", comdat($c), future_option "x", align 1, !other !1, !dbg !2, !dbg !3 #0
           @declared = external dso_local global i8
           @optional = extern_weak global i8
           @merged = common hidden future_keyword(1) global i8 0
           $c = comdat any
           $"d e" = comdat any
           module asm(target_features: "+neon")
               "nop""#,
    );
    let actual: Vec<_> = module.symbols.iter().map(|symbol| symbol.linkage).collect();
    assert_eq!(actual, [Linkage::Internal, Linkage::External, Linkage::Weak, Linkage::Weak]);
    assert_eq!(find_symbol(&module, "a\" é").debug_info, Some(2));
    let first = find_variable(&module, "a\" é");
    assert!(first.is_constant && first.is_thread_local && first.section == "s, t");
    for (name, is_defined) in [("declared", false), ("optional", false), ("merged", true)] {
        let variable = find_variable(&module, name);
        assert_eq!(variable.initializer.is_some(), is_defined, "{name}");
        assert!(!variable.is_constant && !variable.is_thread_local && variable.section.is_empty());
    }
}

#[test]
fn aliases_keep_their_targets() {
    for (text, expected) in [
        ("weak alias void (), void ()* @f", "Alias({ Symbol(0) })"),
        ("alias i8, bitcast (void ()* @f to i8*)", "Alias({ Symbol(0) })"),
        ("ifunc void (), ptr @f", r#"Alias({ Unsupported("ifunc") })"#),
    ] {
        let module = parse_valid(&format!("declare void @f()\n@a = {text}"));
        assert_eq!(format_node(&find_symbol(&module, "a").kind), expected);
    }
}

#[test]
fn functions_keep_their_signatures() {
    let module = parse_valid(
        r#"define weak_odr cc 10 noundef signext i8 @f(ptr dead_on_unwind sret(i64) align 8 %result, i8 signext "k"="v", ptr byval(i64) initializes((0, 8)) %1, ...) unnamed_addr #0 section "s" comdat align 4 prefix { i8 } { i8 1 } !dbg !4 {
             ret i8 %0
           }"#,
    );
    let symbol = find_symbol(&module, "f");
    assert_eq!((symbol.linkage, symbol.debug_info), (Linkage::Weak, Some(4)));
    let SymbolKind::Function(function) = &symbol.kind else { panic!("`f` is not a function") };
    assert!(function.is_variadic);
    assert_eq!(*module.types.get(function.result_type), Type::Integer(8));
    let actual: Vec<_> = (function.parameters.iter().map(|parameter| parameter.attributes))
        .map(|it| (it.is_sret, it.is_signext, it.byval_type.map(|id| module.types.get(id))))
        .collect();
    let byval_type = Some(&Type::Integer(64));
    assert_eq!(actual, [(true, false, None), (false, true, None), (false, false, byval_type)]);
    assert_eq!(find_body(&module, "f").local_names, ["result", "0", "1"]);
}

#[test]
fn metadata_keeps_its_fields() {
    let module = parse_valid(
        r#"!named = !{!0}
           !0 = distinct !DIFuture(name: "a\0A", line: -3, scope: !9, flags: A|B | 4, type: null, is: true, extra: i64 7, expr: !DIExpression(DW_OP_plus_uconst, 8))
           !1 = !{i32 1, !"text", !{}, double 1.0}"#,
    );
    for (key, expected) in [
        ("name", r#"String("a\n")"#),
        ("line", "Integer(-3)"),
        ("scope", "Reference(9)"),
        ("flags", r#"Keywords("A | B | 4")"#),
        ("type", "Null"),
        ("is", r#"Keywords("true")"#),
        ("extra", "Integer(7)"),
        (
            "expr",
            r#"Node { kind: "DIExpression", fields: [("", Keywords("DW_OP_plus_uconst")), ("", Integer(8))] }"#,
        ),
    ] {
        assert_eq!(format_node(module.metadata[&0].get_field(key).unwrap()), expected);
    }
    let expected = r#"Tuple([Integer(1), String("text"), Tuple([]), Null])"#;
    assert_eq!(format_node(&module.metadata[&1]), expected);
}

#[test]
fn an_inline_attachment_gets_an_unused_id() {
    let module = parse_valid("define void @f() { ret void, !dbg !DILocation(line: 5) }");
    let id = find_body(&module, "f").blocks[0][0].location.unwrap();
    assert!(id > MAX_METADATA_ID);
    assert_eq!(module.metadata[&id].get_field("line"), Some(&Metadata::Integer(5)));
}

#[test]
fn the_header_is_kept() {
    let module = parse_valid(SAMPLES[0]);
    assert_eq!(module.source_filename, "typed.m");
    assert_eq!(module.target_triple, "arm64-apple-ios13.0.0");
    assert!(parse_valid("; Only a comment.").symbols.is_empty());
}

#[test]
fn a_bom_crlf_and_tabs_change_nothing() {
    for sample in SAMPLES {
        let text = sample.replace('\n', "\r\n").replace("  ", "\t").replace(" = ", "\t=\t");
        let actual = parse_valid(&format!("\u{feff}{text}"));
        assert_eq!(format!("{actual:?}"), format!("{:?}", parse_valid(sample)));
    }
}
