//! Decodes isa words and tagged pointers.

use std::fmt::Write;

use archeck_runtime::{Isa, Layout, STORE_SENTINEL, TagCodec, Tagged};

/// How far past the store sentinel an address is still taken for a field of it.
const MAX_FIELD_OFFSET: usize = 0x100;

/// A named run of bits in a packed isa.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub mask: u64,
}

impl Field {
    fn extract(self, word: u64) -> u64 {
        (word & self.mask) >> self.mask.trailing_zeros()
    }

    fn format_range(self) -> String {
        let (low, high) = (self.mask.trailing_zeros(), self.mask.ilog2());
        if low == high { format!("bit {low}") } else { format!("bits {low}-{high}") }
    }
}

/// The fields that a layout has, from the lowest bit up.
pub(crate) fn list_isa_fields(layout: &Layout) -> Vec<Field> {
    let isa = &layout.isa;
    let mut fields = [
        ("nonpointer", 1),
        ("has_assoc", 2),
        ("has_cxx_dtor", isa.has_cxx_dtor),
        ("class", isa.class_mask),
        ("magic", isa.magic_mask & !1),
        ("weakly_referenced", isa.weakly_referenced),
        ("deallocating", isa.deallocating),
        ("has_sidetable_rc", isa.has_sidetable_rc),
        ("extra_rc", !(u64::MAX >> isa.extra_rc_bits)),
    ];
    fields.sort_by_key(|(_, mask)| *mask);
    fields.into_iter().filter(|it| it.1 != 0).map(|(name, mask)| Field { name, mask }).collect()
}

/// The inline count, and the flags that are set.
pub(crate) fn summarize_isa(isa: Isa<'_>, layout: &Layout) -> String {
    if !isa.is_packed() {
        return "raw".to_owned();
    }
    let is_set = |it: &Field| it.mask.is_power_of_two() && it.mask & isa.word() > 1;
    let flags = list_isa_fields(layout).into_iter().filter(is_set);
    flags.fold(format!("extra_rc {}", isa.extra_rc()), |text, flag| text + ", " + flag.name)
}

/// Every decoding of `word`, from a crash log, under `layout`: as an isa, and as a tagged pointer
/// that `obfuscator` has scrambled.
pub fn explain(word: u64, layout: &Layout, obfuscator: u64) -> String {
    let isa = Isa::new(word, layout);
    let codec = TagCodec::new(layout.tags, obfuscator);
    let mut decodings = Vec::new();
    if isa.is_packed() && isa.has_magic() {
        decodings.push(describe_isa(isa, layout));
    }
    let address = word as usize;
    if let Some((value, (tag, payload))) = codec.decode(address).zip(codec.unpack(address)) {
        let fields = format!("  tag      {tag}\n  payload  {payload:#x}\n");
        decodings.push(format!("a tagged pointer: {}\n{fields}", describe_tagged(value)));
    }
    if decodings.is_empty() {
        let sentinel_offset = address.wrapping_sub(STORE_SENTINEL);
        decodings.push(match word {
            0 => "nil\n".to_owned(),
            // A crash log shows the address of the access, which may be that of a field.
            _ if sentinel_offset < MAX_FIELD_OFFSET => describe_sentinel(sentinel_offset),
            _ if word & !layout.isa.class_mask == 0 => {
                "an ordinary pointer, or a raw isa whose count is in the side table\n".to_owned()
            }
            _ if isa.is_packed() => "no valid isa: its magic bits are wrong\n".to_owned(),
            _ => "neither an isa nor a tagged pointer\n".to_owned(),
        });
    }
    format!("{word:#018x} on {} is {}", layout.name, decodings.join("or "))
}

fn describe_sentinel(offset: usize) -> String {
    let prefix = if offset == 0 { String::new() } else { format!("{offset} bytes past ") };
    format!(
        "{prefix}the store sentinel: a data race on a strong nonatomic property or variable\n  \
         From iOS 26 and macOS 26, objc_storeStrong leaves {STORE_SENTINEL:#x} in the slot while it\n  \
         retains the new value, and another thread read the slot then. `archeck check` reports\n  \
         this as sentinel-read.\n"
    )
}

fn describe_isa(isa: Isa<'_>, layout: &Layout) -> String {
    let state = match (isa.is_deallocating(), isa.has_sidetable_rc()) {
        (true, _) => "the object is deallocating".to_owned(),
        (_, true) => format!("retain count {}, plus what the side table holds", isa.count(0)),
        _ => format!("retain count {}", isa.count(0)),
    };
    let mut text = format!("a packed isa: {state}\n");
    for field in list_isa_fields(layout) {
        let value = match field.name {
            "class" => format!("{:#x}", isa.class()),
            "magic" => format!("{:#x}", field.extract(isa.word())),
            _ => field.extract(isa.word()).to_string(),
        };
        _ = writeln!(text, "  {:<18} {value:<16} {}", field.name, field.format_range());
    }
    text
}

fn describe_tagged(value: Tagged) -> String {
    match value {
        Tagged::String(text) => format!("the string {text:?}"),
        Tagged::Number(kind, number) => {
            format!("the number {number} ({})", format!("{kind:?}").to_lowercase())
        }
        Tagged::Date(seconds) => format!("the date {seconds} seconds after the start of 2001"),
        Tagged::Other { .. } => "no string, number or date, unless it is obfuscated".to_owned(),
    }
}
