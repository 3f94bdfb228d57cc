//! Walks over a tree, to read it or to edit it.

use crate::tree::*;

macro_rules! define_visitor {
    (
        $(#[$attribute:meta])* $Node:ident, $children:ident, $walk:ident, $bodies:ident, $operand:ident,
        $iter:ident $(, $mut:tt)?
    ) => {
        $(#[$attribute])*
        #[derive(Debug)]
        pub enum $Node<'a> {
            /// A list of statements.
            Body(&'a $($mut)? Vec<Statement>),
            /// One statement.
            Statement(&'a $($mut)? Statement),
            /// An expression.
            Expr(&'a $($mut)? Expr),
        }

        impl<'a> $Node<'a> {
            /// Visits the nodes directly inside this one, in source order.
            pub fn children(self, visit: &mut dyn FnMut($Node<'a>)) {
                match self {
                    Self::Body(body) => body.$iter().map(Self::Statement).for_each(visit),
                    Self::Statement(statement) => statement.$children(visit),
                    Self::Expr(expr) => expr.$children(visit),
                }
            }
        }

        impl Program {
            /// The outermost statement lists: deallocs, functions, then the main thread's.
            pub fn $bodies(
                &$($mut)? self,
            ) -> impl DoubleEndedIterator<Item = &$($mut)? Vec<Statement>> {
                let deallocs = self.classes.$iter().flat_map(|class| &$($mut)? class.dealloc);
                let functions = self.functions.$iter().map(|function| &$($mut)? function.body);
                deallocs.chain(functions).chain([&$($mut)? self.body])
            }
        }

        impl Statement {
            fn $children<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($Node<'a>)) {
                use StatementKind::*;
                match &$($mut)? self.kind {
                    Declare { value, .. } | Return(value) => {
                        value.$iter().map($Node::Expr).for_each(visit);
                    }
                    Assign { target: first, value: second }
                    | Append { receiver: first, item: second }
                    | Associate { owner: first, value: second, .. } => {
                        visit($Node::Expr(first));
                        visit($Node::Expr(second));
                    }
                    Evaluate(expr)
                    | Do(_, expr)
                    | SetClass { object: expr, .. }
                    | Async { block: expr, .. }
                    | Sync { block: expr, .. } => visit($Node::Expr(expr)),
                    Scope(body) | Pool(body) | Repeat { body, .. } | Thread { body, .. } => {
                        visit($Node::Body(body));
                    }
                    Lock { target, body } => {
                        visit($Node::Expr(target));
                        visit($Node::Body(body));
                    }
                    If { condition, then, otherwise } => {
                        condition.$operand(visit);
                        visit($Node::Body(then));
                        visit($Node::Body(otherwise));
                    }
                    Assert(condition) => condition.$operand(visit),
                    Try { body, catch, finally } => {
                        visit($Node::Body(body));
                        catch.$iter().chain(finally).map($Node::Body).for_each(visit);
                    }
                    Throw | Join | RunLoop => {}
                }
            }
        }

        impl Condition {
            fn $operand<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($Node<'a>)) {
                use Measure::*;
                match self {
                    Self::Not(inner) => inner.$operand(visit),
                    Self::Is(_, expr)
                    | Self::Measure(Count(expr) | SideCount(expr) | Isa(expr, _), ..) => {
                        visit($Node::Expr(expr));
                    }
                    Self::Compare(left, _, right) => {
                        visit($Node::Expr(left));
                        visit($Node::Expr(right));
                    }
                    Self::OnMain | Self::Measure(Peak | Depth, ..) => {}
                }
            }
        }

        impl Expr {
            fn $children<'a>(&'a $($mut)? self, visit: &mut dyn FnMut($Node<'a>)) {
                use Expr::*;
                match self {
                    Property(inner, _)
                    | Ivar(inner, _)
                    | Copy(_, inner)
                    | Item(inner, _)
                    | Associated(inner, _)
                    | Builtin(_, inner) => visit($Node::Expr(inner)),
                    Call(_, items) | Array(items) | MutableArray(items) => {
                        items.$iter().map($Node::Expr).for_each(visit);
                    }
                    Block(body) | StackBlock(body) => visit($Node::Body(body)),
                    Add(left, right) => {
                        visit($Node::Expr(left));
                        visit($Node::Expr(right));
                    }
                    Nil | Variable(_) | Address(_) | New(_) | Constant(_) | String(_)
                    | MutableString(_) | Number(_) | Date(_) | PushPool | Wild | Integer(_) => {}
                }
            }
        }

        impl Program {
            /// Visits every node, each before those inside it.
            pub fn $walk(&$($mut)? self, mut visit: impl FnMut($Node<'_>)) {
                self.$bodies().for_each(|body| $Node::Body(body).walk(&mut visit));
            }
        }
    };
}

define_visitor!(
    /// A part of a tree.
    #[derive(Clone, Copy)]
    Node, children, walk, bodies, operands, iter
);
define_visitor!(
    /// A part of a tree, to edit.
    NodeMut, children_mut, walk_mut, bodies_mut, operands_mut, iter_mut, mut
);

impl<'a> Node<'a> {
    /// Visits this node, then everything inside it.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }
}

impl NodeMut<'_> {
    /// Visits this node, then everything that the visit left inside it.
    pub fn walk(mut self, visit: &mut dyn FnMut(NodeMut<'_>)) {
        visit(match &mut self {
            Self::Body(body) => NodeMut::Body(body),
            Self::Statement(statement) => NodeMut::Statement(statement),
            Self::Expr(expr) => NodeMut::Expr(expr),
        });
        self.children(&mut |child| child.walk(visit));
    }
}

impl Program {
    /// The name and qualifier of each `global` at the top level, with its declaration.
    pub fn iter_globals(&self) -> impl Iterator<Item = (&Name, Qualifier, &Statement)> {
        self.body.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Declare { storage: Storage::Global, qualifier, name, .. } => {
                Some((name, *qualifier, statement))
            }
            _ => None,
        })
    }

    /// How many statements it has, at any depth. A compound statement counts once, as do each of
    /// those inside it.
    pub fn statements(&self) -> usize {
        let mut count = 0;
        self.walk(|node| count += usize::from(matches!(node, Node::Statement(_))));
        count
    }
}
