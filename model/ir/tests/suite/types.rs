//! Types and their layouts.

use archeck_ir::{Type, TypeLayout};

use crate::{find_variable, parse_valid};

/// The definitions follow the use.
fn parse_type(text: &str) -> (Type, TypeLayout) {
    let module = parse_valid(&format!(
        "@x = external global {text}
         %list = type {{ %list*, [2 x %list]*, %list (%list)*, %\"a b\" }}
         %\"a b\" = type <{{ i8, i32 }}>
         %0 = type opaque"
    ));
    let id = find_variable(&module, "x").type_id;
    (module.types.get(id).clone(), module.types.get_layout(id).clone())
}

#[test]
fn every_pointer_has_one_type() {
    for text in [
        "ptr",
        "ptr addrspace(1)",
        "i8**",
        "i8 addrspace(2)*",
        "%undefined*",
        "{ %list, <2 x i8> }*",
        "void (i8*, ...)* (i32 ()*)*",
    ] {
        assert_eq!(parse_type(text).0, Type::Pointer, "{text}");
    }
}

#[test]
fn layouts_are_those_of_arm64() {
    let cases: [(&str, u64, u64, &[u64]); 21] = [
        ("i1", 1, 1, &[]),
        ("i9", 2, 2, &[]),
        ("i24", 4, 4, &[]),
        ("i40", 8, 8, &[]),
        ("i65", 16, 16, &[]),
        ("i128", 16, 16, &[]),
        ("i136", 32, 16, &[]),
        ("i264", 48, 16, &[]),
        ("half", 2, 2, &[]),
        ("fp128", 16, 16, &[]),
        ("<3 x float>", 16, 16, &[]),
        ("<8 x i1>", 1, 1, &[]),
        ("<4 x i8*>", 32, 32, &[]),
        ("[3 x i24]", 12, 4, &[]),
        ("{}", 0, 1, &[]),
        ("%0", 0, 1, &[]),
        ("{ i8, [0 x double] }", 8, 8, &[0, 8]),
        ("{ i8, i128, float }", 48, 16, &[0, 16, 32]),
        ("<{ i8, i64, i16 }>", 11, 1, &[0, 1, 9]),
        ("{ i8, %\"a b\", i16 }", 8, 2, &[0, 1, 6]),
        ("%list", 32, 8, &[0, 8, 16, 24]),
    ];
    for (text, size, alignment, offsets) in cases {
        let (_, layout) = parse_type(text);
        let actual = (layout.size, layout.alignment, &layout.offsets[..]);
        assert_eq!(actual, (size, alignment, offsets), "{text}");
    }
}

#[test]
fn unsupported_types_keep_their_names() {
    for text in ["half", "bfloat", "i256", "b8", "<4 x float>", "<vscale x 2 x ptr>"] {
        assert!(matches!(parse_type(text).0, Type::Unsupported(name, _) if name == text), "{text}");
    }
}

#[test]
fn structs_are_equal_by_name_or_by_fields() {
    let module = parse_valid(
        "%a = type { ptr }
         @named = external global %a
         @typed = external global { i8* }
         @opaque = external global { ptr }",
    );
    let [named, typed, opaque] =
        ["named", "typed", "opaque"].map(|name| find_variable(&module, name).type_id);
    assert_eq!(typed, opaque);
    assert_ne!(named, opaque);
    assert!(
        matches!(module.types.get(named), Type::Struct { name: Some(name), .. } if name == "a")
    );
}
