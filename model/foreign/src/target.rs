//! A loaded library as a [`Target`].

use std::path::Path;
use std::time::Duration;

use archeck_arc::Scenario;
use archeck_base::{Features, FindingKind, Heap, Settings};
use archeck_engine::Executor;
use archeck_objc::{Host, Runner, Schedule, Subject, Target};
use archeck_reference::Profile;
use archeck_runtime::Layout;

use crate::batch;
use crate::executor::ForkExecutor;
use crate::features::{self, Gap};
use crate::library::{Depth, Library, Symbol};
use crate::loader::{self, Error};
use crate::subject::Execution;

/// Leaks unless a thread's exit releases what the thread autoreleased with no pool.
const EXIT_PROBE: &str = "bare_thread { autoreleasing a = new Object }";

/// A loaded runtime. It stays loaded until the process exits.
#[derive(Clone, Copy)]
pub struct Foreign {
    library: &'static Library,
    profile: Profile,
}

impl Foreign {
    /// Loads the library at `path`, and detects its profile.
    ///
    /// # Safety
    /// The constructors of the library and of its dependencies, and its functions that register
    /// and instantiate a class, run in this process and must not cause undefined behaviour.
    /// Programs run only in child processes.
    ///
    /// # Errors
    /// If it cannot be loaded, lacks a required symbol, or cannot register a class.
    pub unsafe fn load(path: &Path) -> Result<Self, Error> {
        // SAFETY: the caller's contract.
        let library = unsafe { loader::load_library(path) }?;
        // The `OrNil` form exists only where the plain one aborts the program.
        let traps_weak_to_deallocating = library.has(Symbol::objc_storeWeakOrNil);
        let profile =
            Profile { traps_weak_to_deallocating, exit_drains: false, ..Profile::arc_contract() };
        let probe = Scenario::parse(EXIT_PROBE).expect("EXIT_PROBE is a valid program");
        let outcome = Runner::new(&Self { library, profile }, &probe)
            .follow(&Schedule::default(), Heap::Quarantine);
        // Only a leak shows that it does not drain. A crash at exit is left for programs to find.
        let exit_drains = outcome.finding().is_none_or(|it| it.kind != FindingKind::Leak);
        Ok(Self { library, profile: Profile { exit_drains, ..profile } })
    }

    /// Which of its operations are observed, which depends on how it was compiled.
    pub fn depth(&self) -> Depth {
        self.library.depth
    }

    /// Sentences that say what a run on this build of the library covers, and what it omits.
    pub fn describe_coverage(&self) -> Vec<&'static str> {
        let depth = match self.depth() {
            Depth::Calls => {
                "the runtime is an ordinary build, so threads switch only at its calls, callbacks \
                 and locks; compile it with -fsanitize=thread to check each access"
            }
            Depth::Accesses => {
                "the runtime is instrumented, so each access is checked, and threads also switch \
                 at atomics and shared writes"
            }
        };
        let swaps = self.library.hides_weak_swaps.then_some(
            "Clang instruments a weak compare-and-swap as a strong one, so none fails spuriously; \
             build with GCC to cover that",
        );
        let unchecked = "the runtime maps memory for itself, where a use after free is not checked";
        let heap = self.library.maps_memory.then_some(unchecked);
        [Some(depth), swaps, heap].into_iter().flatten().collect()
    }

    /// What it does not implement, and which language features that disables.
    pub fn gaps(&self) -> Vec<Gap> {
        features::find_gaps(self.library, &self.profile)
    }
}

impl Target for Foreign {
    fn profile(&self, _: &Layout) -> Profile {
        self.profile
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        Box::new(Execution::new(self.library, host))
    }

    /// Only legal programs: the model knows the steps of a racy one only in Apple's order.
    fn restrict(&self, settings: Settings) -> Settings {
        let missing: Features = self.gaps().iter().map(|gap| gap.features).collect();
        let features = settings.features - missing - features::NON_CONTRACT_FEATURES;
        Settings { racy: false, features, ..settings }
    }

    fn screen(&self, trials: &[u64], passes: &dyn Fn(u64) -> Option<u64>) -> Vec<u64> {
        batch::run_trials(self.library, trials, passes)
    }

    fn executor(&self) -> Box<dyn Executor> {
        let timeout = self.patience().unwrap_or(Duration::MAX);
        Box::new(ForkExecutor { library: self.library, timeout })
    }
}
