//! Reads and evaluates printed rules from the grammar in `docs/explaining.md`, using no treebench code.

use std::collections::BTreeMap;

/// A row's cell, or a value in a rule.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Missing,
    Number(f64),
    Name(String),
}

/// Whether a row, with cells in the order of the columns given to [`read`], meets a condition.
type Condition = Box<dyn Fn(&[Cell]) -> bool>;
type Predicate = Box<dyn Fn(&Cell) -> bool>;
type Order = fn(&f64, &f64) -> bool;

pub struct Rule {
    conditions: Vec<Condition>,
    pub is_chained: bool,
    /// Or the number, as it is spelled.
    pub class: String,
    pub probabilities: BTreeMap<String, f64>,
    pub node: u32,
}

impl Rule {
    pub fn holds(&self, row: &[Cell]) -> bool {
        self.conditions.iter().all(|condition| condition(row))
    }
}

/// Each tree's rules.
pub fn read(text: &str, columns: &[&str]) -> Vec<Vec<Rule>> {
    let mut trees = vec![Vec::new()];
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with("tree ") {
            trees.push(Vec::new());
        } else if !line.starts_with("base ") {
            trees.last_mut().unwrap().push(Line { rest: line, columns }.rule());
        }
    }
    trees.retain(|rules| !rules.is_empty());
    trees
}

/// What a boosted model's scores start from; empty for any other.
pub fn base(text: &str) -> Vec<f64> {
    let line = text.lines().find_map(|line| line.strip_prefix("base "));
    line.unwrap_or_default().split_whitespace().map(|number| number.parse().unwrap()).collect()
}

struct Line<'a> {
    rest: &'a str,
    columns: &'a [&'a str],
}

impl Line<'_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) {
        assert!(self.eat(text), "expected {text:?} at {:?}", self.rest);
    }

    fn word(&mut self) -> String {
        let (word, length) = if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            (strings.next().unwrap().unwrap(), strings.byte_offset())
        } else {
            let length = self.rest.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c));
            let word = &self.rest[..length.unwrap_or(self.rest.len())];
            (word.to_owned(), word.len())
        };
        self.rest = &self.rest[length..];
        word
    }

    fn value(&mut self) -> Cell {
        let is_quoted = self.rest.starts_with('"');
        match self.word() {
            word if is_quoted || (word.starts_with(char::is_alphabetic) && word != "inf") => Cell::Name(word),
            word => Cell::Number(word.parse().unwrap()),
        }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.expect("{");
        let mut items = Vec::new();
        while !self.eat("}") {
            self.eat(", ");
            items.push(item(self));
        }
        items
    }

    fn distribution(&mut self, heading: &str) -> BTreeMap<String, f64> {
        self.expect(heading);
        let entry = |line: &mut Self| (line.word(), line.expect(": "), line.word().parse().unwrap());
        self.list(entry).into_iter().map(|(class, (), amount)| (class, amount)).collect()
    }

    fn rule(&mut self) -> Rule {
        let (is_chained, mut conditions) = (self.eat("else "), Vec::new());
        if !self.eat("if true then ") && self.eat("if ") {
            while !self.eat(" then ") {
                self.eat(" and ");
                conditions.push(self.condition());
            }
        }
        let class = self.word();
        let mut probabilities = BTreeMap::new();
        if self.rest.starts_with("  counts ") {
            self.distribution("  counts ");
            probabilities = self.distribution("  p ");
        }
        for heading in ["  count ", "  mean ", "  sd "] {
            if self.eat(heading) {
                self.word().parse::<f64>().unwrap();
            }
        }
        self.expect("  # node ");
        Rule { conditions, is_chained, class, probabilities, node: self.rest.parse().unwrap() }
    }

    fn condition(&mut self) -> Condition {
        let is_choice = self.eat("(");
        let (column, first) = self.comparison();
        let mut options = vec![first];
        while is_choice && !self.eat(")") {
            self.expect(" or ");
            if self.eat("missing)") {
                options.push(Box::new(|cell| *cell == Cell::Missing));
                break;
            }
            options.push(self.comparison().1);
        }
        Box::new(move |row| options.iter().any(|option| option(&row[column])))
    }

    fn order(&mut self) -> Option<Order> {
        let orders: [(_, Order); 4] =
            [(" <= ", f64::le), (" < ", f64::lt), (" >= ", f64::ge), (" > ", f64::gt)];
        orders.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, order)| order)
    }

    fn comparison(&mut self) -> (usize, Predicate) {
        let (name, low) = match self.value() {
            Cell::Number(low) => {
                let order = self.order().unwrap();
                (self.word(), Some((low, order)))
            }
            Cell::Name(name) => (name, None),
            Cell::Missing => unreachable!(),
        };
        let listed = |values: Vec<Cell>, wanted: bool| -> Predicate {
            Box::new(move |cell| *cell != Cell::Missing && values.contains(cell) == wanted)
        };
        let predicate: Predicate = if let Some(order) = self.order() {
            let Cell::Number(bound) = self.value() else { panic!("a name as a bound") };
            let inside = move |x| order(&x, &bound) && low.is_none_or(|(low, order)| order(&low, &x));
            Box::new(move |cell| matches!(*cell, Cell::Number(x) if inside(x)))
        } else if self.eat(" is missing") {
            Box::new(|cell| *cell == Cell::Missing)
        } else if self.eat(" is anything") {
            Box::new(|_| true)
        } else if self.eat(" is not missing") {
            listed(Vec::new(), false)
        } else if self.eat(" = ") {
            listed(vec![self.value()], true)
        } else if self.eat(" != ") {
            listed(vec![self.value()], false)
        } else {
            let wanted = !self.eat(" not");
            self.expect(" in ");
            listed(self.list(Self::value), wanted)
        };
        (self.columns.iter().position(|column| *column == name).unwrap(), predicate)
    }
}
