//! The source of all that a program leaves open.

/// Gives the planned choices, and after them the first option each time, or a random one.
/// Options are ordered so that earlier ones are simpler.
#[derive(Clone, Default)]
pub struct Choices {
    pub planned: Vec<usize>,
    pub random: Option<fastrand::Rng>,
    pub made: Vec<Choice>,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub taken: usize,
    pub options: usize,
}

impl Choices {
    pub fn following(planned: Vec<usize>) -> Choices {
        Choices { planned, ..Choices::default() }
    }

    /// A number below `options`.
    pub fn choose(&mut self, options: usize) -> usize {
        if options <= 1 {
            return 0;
        }
        let taken = match (self.planned.get(self.made.len()), &mut self.random) {
            (Some(planned), _) => (*planned).min(options - 1),
            (None, Some(random)) => random.usize(..options).min(random.usize(..options + 1)),
            (None, None) => 0,
        };
        self.made.push(Choice { taken, options });
        taken
    }

    pub fn pick<Item: Clone>(&mut self, options: &[Item]) -> Item {
        options[self.choose(options.len())].clone()
    }
}
