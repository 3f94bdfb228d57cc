//! Statements. Each loop has a constant bound, and calls share the budget in `call_budget`.

use crate::generator::Generator;
use crate::types::{INTEGERS, Kind, Signature, Type, Variable};

const EXPRESSION_DEPTH: u32 = 3;

/// `text` is a string of at most 63 characters before and after each.
const LIBRARY_TEMPLATES: &[&str] = &[
    "mix(snprintf(text, (u32)$i % 64, \"%d,%llx %.3f\", (i32)$i, (u64)$i, remove_nan($f)));",
    "mix(strlen(text) + strnlen(text, (u8)$i) + strspn(text, \"-123\") * strcspn(text, \" .\"));",
    "mix(get_sign(strcmp(text, \"12\")) + 3 * get_sign(strncmp(text, text + 1, (u8)$i % 4)));",
    "mix(get_sign(memcmp(text, text + 8, (u8)$i % 32)));",
    "mix(get_offset(strchr(text, '0' + (u8)$i % 10)) * get_offset(strrchr(text, '1')));",
    "mix(get_offset(strstr(text, \"ff\")) * get_offset(memchr(text, (u8)$i % 64, 64)));",
    "memmove(text + (u8)$i % 16, text + (u8)$i % 16, (u8)$i % 40);",
    "memset(text + (u8)$i % 32, '0' + (u8)$i % 64, (u8)$i % 30);",
    "strncpy(text + (u8)$i % 32, \"0x7f 1e3\", (u8)$i % 16);",
    "text[40] = 0; strncat(text, \" -42.5\", (u8)$i % 8); puts(text);",
    "{ char *end; mix(strtoll(text, &end, 10 + (u8)$i % 27)); mix(get_offset(end)); }",
    "{ char *end; mix(strtoul(text, &end, 0)); mix_float(strtod(text, &end)); mix(get_offset(end)); }",
    "{ char *copy = strdup(text); if (strtok(copy, \", \")) puts(copy); free(copy); }",
    "qsort(text, (u8)$i % 63, 1, compare_bytes);",
];

impl Generator {
    /// Statements whose declarations are in scope only among them, without braces.
    pub fn generate_statements(&mut self, depth: u32) -> String {
        let variable_count = self.variables.len();
        let mut text =
            self.repeat(1..=2 + 2 * depth, |it| it.generate_statement(depth) + "\n").concat();
        for variable in self.variables.drain(variable_count..) {
            text += &(variable.value_type.format_mix(&variable.text) + "\n");
        }
        text
    }

    /// A block that `jumps` may leave.
    fn generate_block(&mut self, depth: u32, jumps: &[&str]) -> String {
        let jump_count = self.jumps.len();
        self.jumps.extend(jumps.iter().map(|&it| it.to_owned()));
        let body = self.generate_statements(depth - 1);
        self.jumps.truncate(jump_count);
        format!("{{\n{body}}}")
    }

    /// A template with no `$e`.
    fn expand(&mut self, template: &str) -> String {
        self.expand_template(template, INTEGERS[4], EXPRESSION_DEPTH - 1)
    }

    fn generate_condition(&mut self) -> String {
        let template = self.choose_item(&["$i & 1", "$i $c $i", "$f $c $f", "$i & 2 && !($i & 4)"]);
        self.expand(template)
    }

    fn generate_statement(&mut self, depth: u32) -> String {
        match self.choose_number(0..=if depth == 0 { 13 } else { 19 }) {
            0 | 1 => {
                let storage =
                    self.choose_item(&["", "", "", "volatile", "static", "static _Thread_local"]);
                self.generate_declaration(storage)
            }
            2..=5 => format!("{};", self.generate_assignment()),
            6 => self.generate_pointer(),
            7 => self.generate_print(),
            8 => {
                let template = self.choose_item(LIBRARY_TEMPLATES);
                self.expand(template)
            }
            9 | 10 => {
                let signature = self.choose_item(&self.signatures.clone());
                self.generate_call(&signature)
            }
            11 if !self.jumps.is_empty() => {
                format!(
                    "if ({}) {}",
                    self.generate_condition(),
                    self.choose_item(&self.jumps.clone())
                )
            }
            11 | 12 => {
                let [first, second] = [(); 2].map(|()| self.generate_assignment());
                format!("({}) && ({first}, 1) || ({second}, 0);", self.generate_condition())
            }
            13 => {
                let scalar = self.choose_scalar();
                Type::Scalar(scalar).format_mix(&self.generate_scalar(scalar, EXPRESSION_DEPTH + 1))
            }
            14 => {
                let [first, second] = [(); 2].map(|()| self.generate_block(depth, &[]));
                format!("if ({}) {first} else {second}", self.generate_condition())
            }
            15 | 16 => self.generate_loop(depth),
            17 => self.generate_switch(depth),
            18 => self.generate_dynamic_array(depth),
            _ => {
                let label = self.create_name("label");
                format!("{} {label}:;", self.generate_block(depth, &[&format!("goto {label};")]))
            }
        }
    }

    /// Brings a variable into scope, and returns its declaration.
    fn declare_variable(&mut self, value_type: Type, initializer: &str) -> String {
        let name = self.create_name("value");
        let text = format!("{} = {initializer};", value_type.declare(&name));
        self.variables.push(Variable { text: name, value_type });
        text
    }

    pub fn generate_declaration(&mut self, storage: &str) -> String {
        let value_type = self.choose_type();
        let depth = if storage.contains("static") { 0 } else { EXPRESSION_DEPTH };
        let initializer = self.generate_initializer(&value_type, depth);
        format!("{storage} {}", self.declare_variable(value_type, &initializer))
    }

    fn generate_assignment(&mut self) -> String {
        let mut path = self.choose_path(1).into_iter();
        let record = path.find(|it| matches!(it.value_type, Type::Record(_)));
        if let Some(Variable { text, value_type }) = record.filter(|_| self.choose_one_in(2)) {
            return format!("{text} = {}", self.generate_value(&value_type, 2));
        }
        let (target, scalar) = self.choose_scalar_lvalue(2);
        let template = self.choose_item(match scalar.kind {
            Kind::Float => &["= $e", "+= $f", "*= $e", "-= $i", "++"][..],
            _ => &["= $e", "= $e", "= $i", "+= ($U)$e", "*= ($U)$e", "^= $i", ">>= (u8)$i % $W"],
        });
        format!("{target} {}", self.expand_template(template, scalar, EXPRESSION_DEPTH))
    }

    /// Declares a pointer to a variable or a member, or one past the end of an array.
    fn generate_pointer(&mut self) -> String {
        let mut path = self.choose_path(1);
        path.retain(|it| !matches!(it.value_type, Type::BitField(..)));
        let (Variable { text, value_type }, name) =
            (self.choose_item(&path), self.create_name("pointer"));
        let (alias, declaration) = match &value_type {
            Type::Array(_, length) => (
                format!("({name} - {length})"),
                format!("__auto_type {name} = {text} + {length}; mix({name} - {text});"),
            ),
            _ => (format!("(*{name})"), format!("__auto_type {name} = &{text};")),
        };
        self.variables.push(Variable { text: alias, value_type });
        declaration
    }

    pub fn generate_call(&mut self, signature: &Signature) -> String {
        let template = self.choose_item(&["_0", "_1", "[$i & 1]"]);
        let callee = format!("{}{}", signature.name, self.expand(template));
        let arguments =
            Vec::from_iter(signature.parameters.iter().map(|it| self.generate_value(it, 2)));
        self.declare_variable(
            signature.result.clone(),
            &format!("{callee}({})", arguments.join(", ")),
        )
    }

    fn generate_print(&mut self) -> String {
        let (conversions, flags, argument) = self.choose_item(&[
            (&["d", "i", "hd", "hhd"][..], "-+ 0", "(i32)$i"),
            (&["u", "hu", "hhu"], "-0", "(u32)$i"),
            (&["x", "X", "o", "hhx"], "-#0", "(u32)$i"),
            (&["lld", "ld", "jd", "td"], "-+ 0", "(i64)$i"),
            (&["llx", "lo", "zx"], "-#0", "(u64)$i"),
            (&["f", "e", "E", "lf"], "-+ #0", "remove_nan($f)"),
            (&["g", "G"], "-+ 0", "remove_nan($f)"),
            (&["s"], "-", "text"),
        ]);
        let flags = String::from_iter(flags.chars().filter(|_| self.choose_one_in(4)));
        let width = self.choose_item(&["", "", "3", "14", "*"]);
        let precision = self.choose_item(&["", "", ".", ".2", ".17", ".*"]);
        let format = format!("%{flags}{width}{precision}{}", self.choose_item(conversions));
        let counts = "(i8)$i % 20, ".repeat(format.matches('*').count());
        self.expand(&format!(
            "mix(printf(\"{format}|%c%%\\n\", {counts}{argument}, 'a' + (u8)$i % 26));"
        ))
    }

    fn generate_loop(&mut self, depth: u32) -> String {
        let (index, bound) = (self.create_name("index"), self.choose_number(1..=4));
        let form = self.choose_number(0..=3);
        let body =
            self.generate_block(depth, if form == 3 { &[] } else { &["break;", "continue;"] });
        let body = format!("{{ mix({index}); {body} }}");
        match form {
            0 => format!("for (int {index} = 0; {index} < {bound}; {index}++) {body}"),
            1 => format!("u8 {index} = {bound}; while ({index}--) {body}"),
            2 => format!("i64 {index} = -{bound}; do {body} while (++{index});"),
            _ => format!("i16 {index} = 0; {index}: {body} if (++{index} < {bound}) goto {index};"),
        }
    }

    fn generate_switch(&mut self, depth: u32) -> String {
        let scalar = self.choose_item(&INTEGERS[..8]);
        let mut text = self.expand_template("switch (($T)($e % 6)) {\n", scalar, EXPRESSION_DEPTH);
        for label in ["case -1", "case 0", "default", "case 2 ... 4", "case 5"] {
            if self.choose_one_in(2) {
                let end = self.choose_item(&["break;", "break;", ""]);
                text += &format!(
                    "{label}: {} {end}\n",
                    self.generate_block(1.max(depth - 1), &["break;"])
                );
            }
        }
        text + "}"
    }

    /// A block with an array of variable length, on the stack or on the heap.
    fn generate_dynamic_array(&mut self, depth: u32) -> String {
        let (name, length) = (self.create_name("array"), self.create_name("length"));
        let (element, jumps) = (self.choose_type(), self.jumps.clone());
        let pointer = element.declare(&format!("(*{name})"));
        let value_type = element.create_array(&length);
        let (start, end) = if self.choose_one_in(2) {
            let declaration = value_type.declare(&name);
            (format!("{declaration}; memset({name}, 0, sizeof {name});"), String::new())
        } else {
            // A jump would leak the array.
            self.jumps.clear();
            let size = format!("sizeof *{name}");
            let shrink = format!("{name} = realloc({name}, {length} * {size});");
            (format!("{pointer} = calloc(9, {size}); {shrink}"), format!("free({name});"))
        };
        let (count, mix) = (self.expand("1 + (u8)$i % 4"), value_type.format_mix(&name));
        // The repetition makes the block more likely to use the array.
        let variable_count = self.variables.len();
        self.variables.resize(variable_count + 4, Variable { text: name, value_type });
        let body = self.generate_block(depth, &[]);
        self.variables.truncate(variable_count);
        self.jumps = jumps;
        format!("{{ int {length} = {count}; {start}\n{body} {mix} {end} }}")
    }
}
