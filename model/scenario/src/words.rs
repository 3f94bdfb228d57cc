//! The closed sets of words in the language, each spelled once for the parser and the printer.

use archeck_base::words;

words! {
    /// What a variable does for its value.
    Qualifier {
        /// `__strong`.
        Strong = "strong",
        /// `__weak`.
        Weak = "weak",
        /// `__unsafe_unretained`.
        Unsafe = "unsafe",
        /// `__autoreleasing`.
        Autoreleasing = "autoreleasing",
        /// Any pointer variable without ARC.
        Manual = "manual",
        /// An integer.
        Scalar = "scalar",
    }

    /// How a parameter is passed.
    Passing {
        /// Retained on entry.
        Strong = "strong",
        /// As it is.
        Manual = "manual",
        /// `__autoreleasing`, with write-back.
        Out = "out",
        /// An integer.
        Scalar = "scalar",
    }

    /// What a property's setter does with its value.
    Attribute {
        /// Retains it, and copies a stack block.
        Strong = "strong",
        /// Retains it.
        Retain = "retain",
        /// Copies it.
        Copy = "copy",
        /// Refers to it weakly.
        Weak = "weak",
        /// Only writes it.
        Assign = "assign",
        /// Writes an integer.
        Scalar = "scalar",
    }

    /// The statements that are one word and one expression.
    Verb {
        /// Sends a message.
        Use = "use",
        /// Adds a count.
        Retain = "retain",
        /// Gives a count up.
        Release = "release",
        /// Hands a count to the pool.
        Autorelease = "autorelease",
        /// Runs a block.
        Call = "call",
        /// Unschedules a timer.
        Invalidate = "invalidate",
        /// Pops a pool by its token.
        PopPool = "pop_pool",
        /// Drops every association of an object.
        RemoveAssociations = "remove_associations",
    }

    /// The built-in functions of one value, other than the copies.
    Builtin {
        /// Hands one count to the pool.
        Autoreleased = "autoreleased",
        /// Passes a count from ARC to the program.
        BridgeRetained = "bridge_retained",
        /// Passes a count from the program to ARC.
        BridgeTransfer = "bridge_transfer",
        /// Schedules a timer on a target.
        Timer = "timer",
        /// Takes the result of a call or a getter at +0.
        Claim = "claim",
        /// Only as the value of a weak variable: nil if the object is deallocating.
        OrNil = "or_nil",
        /// Only as the initializer of a weak local: empties another weak variable into it.
        MoveWeak = "move_weak",
    }

    /// The questions about a value that are answered yes or no.
    Predicate {
        /// It is a tagged pointer.
        Tagged = "tagged",
        /// It has not begun to die.
        Live = "live",
        /// Its memory is gone.
        Freed = "freed",
        /// It is a stack block.
        OnStack = "on_stack",
        /// It is on the heap.
        OnHeap = "on_heap",
        /// It is immortal.
        Constant = "constant",
    }

    /// An association policy.
    Policy {
        Assign = "assign",
        Retain = "retain",
        RetainNonatomic = "retain_nonatomic",
        Copy = "copy",
        CopyNonatomic = "copy_nonatomic",
    }

    /// How two values compare. Pointers have only the first two.
    Comparison {
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
    }
}
