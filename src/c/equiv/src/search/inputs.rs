//! The inputs that the search tries: small ones first, then the programs' own constants, then
//! extremes and seeded random ones.

use heaplight_c::*;

use super::choices::is_scan;
use super::machine::Machine;

/// The elements behind a pointer parameter.
pub const BUFFER_CELLS: u64 = 8;

/// The values that `scanf` reads. Then the input ends or, if no call asks about that, goes on with zeros.
pub const SCANNED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// One value for each parameter of the entry; for a pointer, the elements behind it.
    pub parameters: Vec<Vec<u64>>,
    pub scanned: Vec<u64>,
}

impl Input {
    pub fn scanned(&self, index: usize) -> u64 {
        self.scanned.get(index).copied().unwrap_or(0)
    }
}

/// The type of the elements behind a pointer parameter.
pub fn cell_of(parameter: &Variable) -> Option<Scalar> {
    parameter.pointee_size.map(|size| Scalar {
        bits: if matches!(size, 1 | 2 | 8) { size as u8 * 8 } else { 32 },
        signed: true,
    })
}

pub struct Inputs {
    /// The type of each number of an input, grouped by parameter; the last group is for `scanf`.
    shape: Vec<Vec<Scalar>>,
    /// In the order to try.
    values: Vec<i64>,
    random: fastrand::Rng,
    count: usize,
    is_single: bool,
}

impl Inputs {
    pub fn new(machine: &Machine) -> Inputs {
        let program = &machine.program;
        let mut constants = std::collections::BTreeSet::new();
        for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
            expression.visit(&mut |part| {
                constants.extend(part.as_constant().map(|bits| part.scalar.number(bits) as i64))
            });
        }
        let mut values = crate::Set::from_iter([1, 0, 2, 3, -1, 4, 5, -2]);
        values.extend(
            constants
                .into_iter()
                .flat_map(|value| {
                    [value, value.wrapping_add(1), value.wrapping_sub(1), value.wrapping_add(2)]
                })
                .take(64),
        );
        values.extend([7, 12, -5, 25, 100, -100, i32::MIN.into(), i32::MAX.into(), 1000]);
        let shape = machine.input_shape();
        let is_single = !machine.is_used.contains(&true) && shape.last().is_none_or(Vec::is_empty);
        Inputs {
            shape,
            is_single,
            values: values.into_iter().collect(),
            random: fastrand::Rng::with_seed(1),
            count: 0,
        }
    }

    /// The programs read no input, so one stands for all.
    pub fn is_single(&self) -> bool {
        self.is_single
    }

    pub fn next(&mut self) -> Input {
        self.count += 1;
        let (count, values) = (self.count - 1, &self.values);
        // The pool widens as the search goes on.
        let pool = &values[..values.len().min(3 + count / 3)];
        let random = &mut self.random;
        fill(&self.shape, |position| match count {
            0 => position as i64 + 1,
            _ if count % 2 == 1 && count / 2 < values.len() && position == 0 => values[count / 2],
            _ if count > 60 && random.u8(..4) == 0 => random.i64(..) >> random.u8(32..60),
            _ => pool[random.usize(..pool.len())],
        })
    }

    /// Inputs that make counters and sums overflow, if the runs are long enough.
    pub fn large(&self) -> Vec<Input> {
        let sizes = [300, -300, 5_000, 70_000, -70_000];
        let patterns = sizes
            .into_iter()
            .flat_map(|size| (0..self.shape.len().min(4)).map(move |chosen| (size, chosen)));
        let inputs = patterns.map(|(size, chosen)| {
            fill(
                &self.shape,
                |position| if chosen == 0 || position + 1 == chosen { size } else { 1 },
            )
        });
        inputs.collect::<crate::Set<_>>().into_iter().collect()
    }

    /// The input with these scalar parameters; what lies behind pointers counts up from 1.
    pub fn with_parameters(&self, values: &[u64]) -> Input {
        let mut input = fill(&self.shape, |position| position as i64 + 1);
        for (parameter, &value) in
            input.parameters.iter_mut().zip(values).filter(|(parameter, _)| parameter.len() == 1)
        {
            parameter[0] = value;
        }
        input
    }
}

fn fill(shape: &[Vec<Scalar>], mut value: impl FnMut(usize) -> i64) -> Input {
    let mut positions = 0..;
    let mut group = |scalars: &Vec<Scalar>| {
        scalars
            .iter()
            .zip(&mut positions)
            .map(|(scalar, position)| scalar.truncate(value(position) as u64))
            .collect()
    };
    let mut parameters: Vec<Vec<u64>> = shape.iter().map(&mut group).collect();
    Input { scanned: parameters.pop().unwrap_or_default(), parameters }
}

impl Machine {
    fn input_shape(&self) -> Vec<Vec<Scalar>> {
        let parameters = self.program[self.roots[0]]
            .parameters
            .iter()
            .map(|&parameter| &self.program[parameter]);
        let parameters = parameters.map(|parameter| {
            cell_of(parameter)
                .map_or(vec![parameter.scalar], |cell| vec![cell; BUFFER_CELLS as usize])
        });
        let scans =
            self.program.edges.iter().any(
                |edge| matches!(&edge.action, Action::Input { source, .. } if is_scan(source)),
            );
        parameters
            .chain([vec![Scalar { bits: 64, signed: true }; if scans { SCANNED } else { 0 }]])
            .collect()
    }

    /// The names of the fields of an input, each of which holds one or more numbers.
    pub fn input_names(&self) -> Vec<String> {
        let names = self.program[self.roots[0]]
            .parameters
            .iter()
            .map(|&parameter| self.program[parameter].name.to_string());
        let named = names.chain(["scanf".into()]).zip(self.input_shape());
        named.filter(|(_, scalars)| !scalars.is_empty()).map(|(name, _)| name).collect()
    }

    pub fn show_input(&self, input: &Input) -> Vec<(String, String)> {
        let groups = input.parameters.iter().chain([&input.scanned]).zip(self.input_shape());
        let texts = groups.map(|(values, scalars)| {
            let numbers: Vec<_> = values
                .iter()
                .zip(scalars)
                .map(|(&value, scalar)| scalar.number(value).to_string())
                .collect();
            numbers.join(", ")
        });
        self.input_names().into_iter().zip(texts).collect()
    }

    /// Without the parameters that neither version reads.
    pub fn show_used_input(&self, input: &Input) -> Vec<(String, String)> {
        let shown = self.show_input(input).into_iter().enumerate();
        shown
            .filter(|(index, _)| self.is_used.get(*index) != Some(&false))
            .map(|(_, field)| field)
            .collect()
    }

    /// Reads what [`Machine::show_input`] writes. Elements that are left out are zero.
    pub fn parse_input(&self, texts: &[String]) -> Result<Input, String> {
        let (names, mut parameters) = (self.input_names(), Vec::new());
        for (index, scalars) in self.input_shape().into_iter().enumerate() {
            let (name, text) = (
                names.get(index).map_or("", String::as_str),
                texts.get(index).map_or("", String::as_str),
            );
            let words: Vec<_> = text
                .split([',', ' '])
                .filter(|word| !word.is_empty() && !scalars.is_empty())
                .collect();
            if words.len() > scalars.len() || words.is_empty() && scalars.len() == 1 {
                let amount = if scalars.len() == 1 {
                    "one number".into()
                } else {
                    format!("at most {} numbers", scalars.len())
                };
                return Err(format!("`{name}` takes {amount}."));
            }
            let numbers = scalars.iter().zip(words.into_iter().chain(std::iter::repeat("0"))).map(
                |(scalar, word)| {
                    let number = word
                        .replace('−', "-")
                        .parse::<i128>()
                        .map_err(|_| format!("`{word}` is not a whole number."))?;
                    let bits = scalar.truncate(number as u64);
                    (scalar.number(bits) == number).then_some(bits).ok_or_else(|| {
                        format!(
                            "{number} does not fit `{name}`, whose type is `{}`.",
                            scalar.name()
                        )
                    })
                },
            );
            parameters.push(numbers.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(Input { scanned: parameters.pop().unwrap_or_default(), parameters })
    }
}
