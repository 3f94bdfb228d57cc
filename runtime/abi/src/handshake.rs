//! The functions whose site in the return-value handshake is their return address.
//!
//! A callee tail-calls its half, which therefore returns to just before the caller's claim.

use archeck_runtime::Id;

/// Exports functions that get their return address as one more argument, in the register named.
macro_rules! export_with_site {
    (|$runtime:ident, $site:ident| $(
        $(#[$attribute:meta])*
        fn $name:ident($($argument:ident: $type:ty),*) in $x86:literal | $arm:literal $body:block
    )*) => {$(
        mod $name {
            use super::*;

            pub unsafe extern "C-unwind" fn at_site($($argument: $type,)* $site: usize) -> Id {
                // SAFETY: the C function's contract, which its caller keeps, covers the runtime's.
                let $runtime = unsafe { archeck_runtime::native::runtime() };
                $body
            }
        }

        $(#[$attribute])*
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) -> Id {
            #[cfg(target_arch = "x86_64")]
            std::arch::naked_asm!(concat!("mov ", $x86, ", [rsp]"), "jmp {}", sym $name::at_site);
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!(concat!("mov ", $arm, ", x30"), "b {}", sym $name::at_site);
        }

        $(#[$attribute])*
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) -> Id {
            // SAFETY: the caller's contract. With no site the handshake misses, which is allowed.
            unsafe { $name::at_site($($argument,)* 0) }
        }
    )*};
}

export_with_site! { |runtime, site|
    /// Returns a +1 value.
    fn objc_autoreleaseReturnValue(value: Id) in "rsi" | "x1" {
        runtime.autorelease_return(value, site)
    }

    /// Returns a +0 value.
    fn objc_retainAutoreleaseReturnValue(value: Id) in "rsi" | "x1" {
        runtime.retain_autorelease_return(value, site)
    }

    /// Takes a result at +1.
    fn objc_retainAutoreleasedReturnValue(value: Id) in "rsi" | "x1" {
        runtime.retain_returned(value, site)
    }

    /// The same, for a caller on arm64 that has no marker instruction after its call.
    fn objc_claimAutoreleasedReturnValue(value: Id) in "rsi" | "x1" {
        runtime.retain_returned(value, site)
    }

    /// Takes a result at +0.
    fn objc_unsafeClaimAutoreleasedReturnValue(value: Id) in "rsi" | "x1" {
        runtime.claim_returned(value, site)
    }

    /// Reads the property `offset` bytes into `owner`. Offset 0 reads the class.
    fn objc_getProperty(owner: Id, _selector: usize, offset: isize, atomic: bool) in "r8" | "x4" {
        use archeck_runtime::Platform;
        let slot = owner.wrapping_add_signed(offset);
        match (offset, atomic) {
            (0, _) => runtime.class_of(owner),
            (_, true) => runtime.get_property(slot, site),
            (_, false) => runtime.platform().read_slot(slot),
        }
    }
}
