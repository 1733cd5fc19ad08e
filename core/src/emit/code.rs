//! C expressions and statements, as text that knows where it needs parentheses and indentation.

use std::fmt::{self, Display};

/// How tightly an expression binds. Bitwise operators rank low, so that they always get parentheses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Choice,
    Or,
    And,
    Bits,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// What is known of an expression besides its text.
#[derive(Debug, Clone)]
enum Form {
    Other,
    Integer(i64),
    /// `*operand`
    Deref(Box<Code>),
    /// `!operand`
    Not(Box<Code>),
}

/// An expression.
#[derive(Debug, Clone)]
pub(super) struct Code {
    pub text: String,
    rank: Rank,
    form: Form,
}

impl Code {
    pub fn new(text: impl Into<String>, rank: Rank) -> Self {
        Self { text: text.into(), rank, form: Form::Other }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text, Rank::Postfix)
    }

    pub fn uint(value: u32) -> Self {
        Self::atom(format!("{value}u")).known(Some(value.into()))
    }

    pub fn call(function: &str, arguments: &[Self]) -> Self {
        Self::atom(format!("{function}({})", list(arguments)))
    }

    /// Notes the value of an integer constant.
    pub fn known(self, value: Option<i64>) -> Self {
        Self { form: value.map_or(Form::Other, Form::Integer), ..self }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Form::Integer(value) = self.form { Some(value) } else { None }
    }

    /// Whether this is a name or a member of one, and so costs nothing to repeat.
    pub fn is_path(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
    }

    /// The text as an operand that must bind at least as tightly as `rank`.
    fn operand(&self, rank: Rank) -> String {
        if self.rank >= rank { self.text.clone() } else { format!("({self})") }
    }

    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        use Rank::{And, Bits, Comparison, Or, Prefix, Product, Sum};
        let (rank, on_left, on_right) = match operator {
            "||" => (Or, Or, Bits),
            "&&" => (And, And, Bits),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (Comparison, Sum, Sum),
            "+" | "-" => (Sum, Sum, Product),
            "*" | "/" | "%" => (Product, Product, Prefix),
            _ => (Bits, Prefix, Prefix),
        };
        Self::new(format!("{} {operator} {}", self.operand(on_left), right.operand(on_right)), rank)
    }

    /// The terms, joined by `operator` from the left.
    pub fn fold(operator: &str, terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().reduce(|left, right| left.binary(operator, &right)).unwrap_or(Self::atom("0"))
    }

    pub fn prefix(&self, operator: &str) -> Self {
        Self::new(format!("{operator}{}", self.operand(Rank::Postfix)), Rank::Prefix)
    }

    pub fn cast(&self, ty: &str) -> Self {
        Self::new(format!("({ty}){}", self.operand(Rank::Prefix)), Rank::Prefix)
    }

    /// `self ? accept : reject`
    pub fn choose(&self, accept: &Self, reject: &Self) -> Self {
        Self::new(
            format!("{} ? {} : {reject}", self.operand(Rank::Or), accept.operand(Rank::Or)),
            Rank::Choice,
        )
    }

    pub fn not(&self) -> Self {
        match &self.form {
            Form::Not(operand) => (**operand).clone(),
            _ => Self { form: Form::Not(Box::new(self.clone())), ..self.prefix("!") },
        }
    }

    pub fn deref(&self) -> Self {
        let text = format!("*{}", self.operand(Rank::Prefix));
        Self { text, rank: Rank::Prefix, form: Form::Deref(Box::new(self.clone())) }
    }

    pub fn address(&self) -> Self {
        if let Form::Deref(pointer) = &self.form { (**pointer).clone() } else { self.prefix("&") }
    }

    pub fn member(&self, name: &str) -> Self {
        match &self.form {
            Form::Deref(pointer) => Self::atom(format!("{}->{name}", pointer.operand(Rank::Postfix))),
            _ => Self::atom(format!("{}.{name}", self.operand(Rank::Postfix))),
        }
    }

    /// Component `i` of a vector.
    pub fn component(&self, i: usize) -> Self {
        self.member(["x", "y", "z", "w"][i.min(3)])
    }

    pub fn index(&self, index: &Self) -> Self {
        Self::atom(format!("{}[{index}]", self.operand(Rank::Postfix)))
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The items, with commas between them.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `start(items)`, with one item on each line if a single line would be long.
pub(super) fn parenthesized(start: &str, items: &[String]) -> String {
    let line = format!("{start}({})", list(items));
    if line.len() <= 110 { line } else { format!("{start}(\n    {})", items.join(",\n    ")) }
}

/// A statement.
#[derive(Debug)]
pub(super) enum Line {
    /// An expression that is evaluated for its effect.
    Effect(String),
    /// A declaration, a jump, a label or a comment, in full.
    Text(String),
    /// Statements in braces, after a head such as `while (x)`.
    Block(String, Vec<Line>),
    /// A condition, and the statements of both branches.
    If(Code, Vec<Line>, Vec<Line>),
}

impl Line {
    /// Appends the statement to `out`, indented `depth` levels.
    pub fn print(&self, depth: usize, out: &mut String) {
        let indent = "    ".repeat(depth);
        let mut put = |text: &str| text.split('\n').for_each(|line| out.extend([&indent, line, "\n"]));
        match self {
            Self::Effect(text) => put(&format!("{text};")),
            Self::Text(text) => put(text),
            Self::Block(head, body) => {
                put(format!("{head} {{").trim_start());
                body.iter().for_each(|line| line.print(depth + 1, out));
                out.extend([&indent, "}\n"]);
            }
            Self::If(..) => {
                let (mut next, mut opening) = (std::slice::from_ref(self), "if");
                while let [Self::If(condition, accept, reject)] = next {
                    *out += &format!("{indent}{opening} ({condition}) {{\n");
                    accept.iter().for_each(|line| line.print(depth + 1, out));
                    (next, opening) = (reject, "} else if");
                }
                if !next.is_empty() {
                    out.extend([&indent, "} else {\n"]);
                    next.iter().for_each(|line| line.print(depth + 1, out));
                }
                out.extend([&indent, "}\n"]);
            }
        }
    }

    /// The text of a definition at file scope, and a blank line.
    pub fn definition(head: String, body: Vec<Self>) -> String {
        let mut text = String::new();
        Self::Block(head, body).print(0, &mut text);
        text + "\n"
    }
}
