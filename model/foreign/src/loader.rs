//! Loads a copy of a library whose imports are bound to the hooks.
//!
//! Each hooked import is rewritten as a hidden absolute symbol, which the dynamic loader resolves
//! with no search. The hooks are then bound before the first constructor runs, they affect no
//! other code in the process, and the executable need export nothing.

use std::ffi::{CStr, CString, c_void};
use std::io::{self, Write};
use std::mem::offset_of;
use std::ops::Range;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::PoisonError;
use std::{fs, thread};

use elf::endian::NativeEndian;
use elf::symbol::Elf64_Sym;
use elf::{ElfBytes, ParseError, abi};

use crate::library::{Depth, Library, SYMBOL_NAMES, Symbol};
use crate::{classes, heap, hooks, process, stack};

/// The exports that every program needs.
const REQUIRED_SYMBOLS: [Symbol; 8] = [
    Symbol::objc_retain,
    Symbol::objc_release,
    Symbol::sel_registerName,
    Symbol::objc_allocateClassPair,
    Symbol::objc_registerClassPair,
    Symbol::class_addMethod,
    Symbol::class_createInstance,
    Symbol::object_dispose,
];

/// Why a library cannot be checked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A system call failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file has another format.
    #[error("it is not a 64-bit ELF shared library with section headers")]
    Format,
    /// It depends on ThreadSanitizer's own runtime.
    #[error("it is linked to {0}; compile with -fsanitize=thread, but link without it")]
    LinkedToSanitizer(String),
    /// `dlopen` failed.
    #[error("{0}")]
    Loader(String),
    /// It does not export an entry point that every program needs.
    #[error("it has no {0}")]
    Missing(&'static str),
    /// It failed before any program ran.
    #[error("it {0} while it was loaded and its root class was registered")]
    Setup(String),
}

impl From<ParseError> for Error {
    fn from(_: ParseError) -> Self {
        Self::Format
    }
}

/// Loads on a new thread, so that no execution inherits thread-local state from the loading.
///
/// # Safety
/// As for `Foreign::load`. The private functions here run only under this one.
pub(crate) unsafe fn load_library(path: &Path) -> Result<&'static Library, Error> {
    let _fork_guard = process::FORK_LOCK.write().unwrap_or_else(PoisonError::into_inner);
    heap::reserve_address_space()?;
    // The first capture loads the unwinder, which a signal handler in a child must not do.
    stack::capture_frames();
    let load = || {
        // A crash or a hang in this dry run is an error, and does not end the caller's process.
        process::run_in_child(|| drop(open_library(path)))?.map_err(Error::Setup)?;
        open_library(path)
    };
    let library = thread::scope(|scope| scope.spawn(load).join().expect("loading panicked"))?;
    Ok(Box::leak(Box::new(library)))
}

fn open_library(path: &Path) -> Result<Library, Error> {
    if !fs::metadata(path)?.is_file() {
        return Err(Error::Format);
    }
    let original = fs::read(path)?;
    let file = ElfBytes::<NativeEndian>::minimal_parse(&original)?;
    if file.ehdr.class != elf::file::Class::ELF64 || file.ehdr.e_type != abi::ET_DYN {
        return Err(Error::Format);
    }
    load_dependencies(&file, path)?;
    let (patched, hooked) = bind_hooks(&file, original.clone())?;
    let (mapped_size, thread_count) = (heap::mapped_size(), hooks::refused_thread_count());
    let mut copy = process::create_memory_file()?;
    copy.write_all(&patched)?;
    // The dynamic loader identifies a library by its path, so this descriptor must stay open.
    let name = format!("/proc/self/fd/{}", copy.into_raw_fd());
    let handle = open_shared_object(name.as_ref())
        .map_err(|text| Error::Loader(text.trim_start_matches(&format!("{name}: ")).into()))?;

    // SAFETY: glibc's handle is a `link_map`, which starts with the load address.
    let base = unsafe { *handle.cast::<usize>() };
    let find_segments = |flags| {
        let all = file.segments().into_iter().flatten();
        all.filter(move |it| it.p_type == abi::PT_LOAD && it.p_flags & flags != 0)
            .map(|it| base + it.p_vaddr as usize..base + (it.p_vaddr + it.p_memsz) as usize)
    };
    // SAFETY: the handle is never closed, and the name is terminated.
    let find_export = |name| unsafe { libc::dlsym(handle, format!("{name}\0").as_ptr().cast()) };
    let mut library = Library {
        // An ordinary build may call annotations, but only instrumented code calls this.
        depth: if hooked.contains(&"__tsan_init") { Depth::Accesses } else { Depth::Calls },
        address_range: base..find_segments(abi::PF_R).map(|it| it.end).max().unwrap_or(base),
        writable_segments: find_segments(abi::PF_W).collect(),
        functions: list_functions(&file)?,
        exports: SYMBOL_NAMES.iter().map(|name| find_export(name) as usize).collect(),
        root_class: 0,
        hides_weak_swaps: hooked.iter().any(|name| name.ends_with("_compare_exchange_val")),
        maps_memory: false,
        starts_threads: false,
    };
    if let Some(missing) = REQUIRED_SYMBOLS.into_iter().find(|&it| !library.has(it)) {
        return Err(Error::Missing(missing.name()));
    }
    library.root_class = classes::define_root_classes(&library)
        .ok_or(Error::Setup("returned nil from objc_allocateClassPair".into()))?;
    library.maps_memory = heap::mapped_size() != mapped_size;
    library.starts_threads = hooks::refused_thread_count() != thread_count;
    Ok(library)
}

fn open_shared_object(path: &Path) -> Result<*mut c_void, String> {
    let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: the contract of `load_library`.
    let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
    if handle.is_null() {
        // SAFETY: a failed `dlopen` leaves a message for this thread.
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
    }
    Ok(handle)
}

/// Loads the dependencies in the library's directory, since the copy has no `$ORIGIN`.
fn load_dependencies(file: &ElfBytes<'_, NativeEndian>, path: &Path) -> Result<(), Error> {
    let (_, names) = file.dynamic_symbol_table()?.ok_or(Error::Format)?;
    let (path, mut needed) = (path.canonicalize()?, Vec::new());
    let mut has_search_path = false;
    for entry in file.dynamic()?.into_iter().flatten() {
        match entry.d_tag {
            abi::DT_NEEDED => needed.push(names.get(entry.d_val() as usize)?),
            abi::DT_RPATH | abi::DT_RUNPATH => has_search_path = true,
            _ => {}
        }
    }
    for name in needed {
        if name.starts_with("libtsan") || name.starts_with("libclang_rt.tsan") {
            return Err(Error::LinkedToSanitizer(name.into()));
        }
        let dependency = path.with_file_name(name);
        if has_search_path && dependency.is_file() {
            open_shared_object(&dependency).map_err(Error::Loader)?;
        }
    }
    Ok(())
}

/// Returns the patched `bytes`, and the names of the imports that were bound.
fn bind_hooks<'a>(
    file: &ElfBytes<'a, NativeEndian>,
    mut bytes: Vec<u8>,
) -> Result<(Vec<u8>, Vec<&'a str>), Error> {
    let (symbols, names) = file.dynamic_symbol_table()?.ok_or(Error::Format)?;
    let mut sections = file.section_headers().into_iter().flatten();
    let table = sections.find(|it| it.sh_type == abi::SHT_DYNSYM).ok_or(Error::Format)?.sh_offset;
    let mut hooked = Vec::new();
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, it)| it.is_undefined()) {
        let name = names.get(symbol.st_name as usize)?;
        let Some(hook) = hooks::find_hook(name) else { continue };
        hooked.push(name);
        let entry = &mut bytes[table as usize + index * size_of::<Elf64_Sym>()..];
        let mut set_field =
            |offset: usize, value: &[u8]| entry[offset..][..value.len()].copy_from_slice(value);
        set_field(offset_of!(Elf64_Sym, st_other), &[abi::STV_HIDDEN]);
        set_field(offset_of!(Elf64_Sym, st_shndx), &abi::SHN_ABS.to_ne_bytes());
        set_field(offset_of!(Elf64_Sym, st_value), &(hook as usize).to_ne_bytes());
    }
    Ok((bytes, hooked))
}

fn list_functions(file: &ElfBytes<'_, NativeEndian>) -> Result<Vec<(Range<u64>, String)>, Error> {
    let table = file.symbol_table()?.or(file.dynamic_symbol_table()?);
    let (symbols, names) = table.ok_or(Error::Format)?;
    let mut functions = Vec::new();
    for symbol in symbols.iter().filter(|it| it.st_symtype() == abi::STT_FUNC) {
        let name = String::from_utf8_lossy(names.get_raw(symbol.st_name as usize)?).into_owned();
        functions.push((symbol.st_value..symbol.st_value.saturating_add(symbol.st_size), name));
    }
    Ok(functions)
}
