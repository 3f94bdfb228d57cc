//! Whole programs: types, globals, mutually recursive functions, and `main`.

use crate::generator::Generator;
use crate::types::{INTEGERS, Kind, Signature, Type, Variable};

const PRELUDE: &str = include_str!("prelude.h");
const STATEMENT_DEPTH: u32 = 2;
/// The most calls that each call in `main` leads to.
const CALL_BUDGET: u32 = 12;

pub fn generate_program(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut text = PRELUDE.to_owned();
    text.extend(generator.repeat(3..=7, Generator::define_record));
    text.extend(generator.repeat(4..=8, |it| {
        let storage = it.choose_item(&["static", "static", "static _Thread_local"]);
        it.generate_declaration(storage) + "\n"
    }));
    let signatures = generator.repeat(2..=3, Generator::choose_signature);
    generator.signatures.clone_from(&signatures);
    for signature in &signatures {
        let name = &signature.name;
        let declarators = [format!("{name}_0"), format!("{name}_1"), format!("(*{name}[])")];
        let [first, second, table] = declarators.map(|it| format_prototype(signature, &it));
        text += &format!("{first};\n{second};\n{table} = {{{name}_0, {name}_1}};\n");
    }
    for signature in &signatures {
        text.extend([0, 1].map(|index| generator.define_function(signature, index)));
    }
    text += "int main(void) {\n";
    for signature in signatures.iter().chain(&signatures) {
        text += &format!("call_budget = {CALL_BUDGET}; {}\n", generator.generate_call(signature));
    }
    for Variable { text: name, value_type } in &generator.variables {
        text += &format!("{} print_checksum(__LINE__);\n", value_type.format_mix(name));
    }
    text + "}\n"
}

fn format_prototype(signature: &Signature, declarator: &str) -> String {
    let parameters = signature.parameters.iter().enumerate();
    let mut parameters =
        Vec::from_iter(parameters.map(|(index, it)| it.declare(&format!("p{index}"))));
    if signature.is_variadic {
        parameters.splice(1.., ["...".to_owned()]);
    }
    signature.result.declare(&format!("{declarator}({})", parameters.join(", ")))
}

/// The type that a variadic argument is promoted to.
fn get_promoted_name(value_type: &Type) -> String {
    match value_type {
        Type::Scalar(scalar) if scalar.kind == Kind::Float => "double".to_owned(),
        Type::Scalar(scalar) if scalar.width < 32 => "int".to_owned(),
        _ => value_type.declare(""),
    }
}

impl Generator {
    fn choose_signature(&mut self) -> Signature {
        let (mut parameters, is_variadic) =
            (self.repeat(1..=9, Self::choose_value_type), self.choose_one_in(3));
        if is_variadic {
            // On x86-64, Clang before 18 passes a variadic `__int128` where `va_arg` does not read it.
            parameters.retain(|it| !matches!(it, Type::Scalar(scalar) if scalar.width == 128));
            parameters.insert(0, Type::Scalar(INTEGERS[4]));
        }
        let (name, result) = (self.create_name("function"), self.choose_value_type());
        Signature { name, result, parameters, is_variadic }
    }

    fn define_function(&mut self, signature: &Signature, index: u32) -> String {
        let prototype = format_prototype(signature, &format!("{}_{index}", signature.name));
        let (mut text, global_count) = (prototype + " {\n", self.variables.len());
        if signature.is_variadic {
            text += "va_list first, list; va_start(first, p0); va_copy(list, first);\n";
            for (index, parameter) in signature.parameters.iter().enumerate().skip(1) {
                let declaration = parameter.declare(&format!("p{index}"));
                text +=
                    &format!("{declaration} = va_arg(list, {});\n", get_promoted_name(parameter));
            }
            text += "va_end(list); va_end(first);\n";
        }
        for (index, parameter) in signature.parameters.iter().enumerate() {
            text += &parameter.format_mix(&format!("p{index}"));
            self.variables
                .push(Variable { text: format!("p{index}"), value_type: parameter.clone() });
        }
        let [first, early, last] = [(); 3].map(|()| self.generate_value(&signature.result, 2));
        self.jumps = vec![format!("return {early};")];
        let body = self.generate_statements(STATEMENT_DEPTH);
        self.variables.truncate(global_count);
        text += &format!("\nprint_checksum(__LINE__);\nif (--call_budget < 0) return {first};\n");
        text + &format!("{body}return {last};\n}}\n")
    }
}
