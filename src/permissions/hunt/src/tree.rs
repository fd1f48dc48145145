//! A program as a derivation of a grammar, and the ways to change it.

use fastrand::Rng;

use crate::grammar::{Content, Count, Grammar, Hole, Production, Tags, has};

/// How deep a newly drawn part nests before only the simplest productions are taken.
const DEPTH: usize = 3;

/// Each feature that a production needs makes it this many times as likely.
const BOOST: u32 = 3;

#[derive(Clone)]
pub struct Tree<'g> {
    grammar: &'g Grammar,
    features: Tags,
    root: Node<'g>,
    /// Parts that are undefined or false in some run, with their sorts.
    suspects: Vec<(usize, Node<'g>)>,
}

#[derive(Clone)]
struct Node<'g> {
    production: &'g Production,
    /// What fills each of its holes.
    children: Vec<Vec<Node<'g>>>,
}

/// One hole of a tree.
#[derive(Clone)]
struct Site {
    /// The holes and positions that lead to the node that has it.
    path: Vec<(usize, usize)>,
    index: usize,
    hole: Hole,
    tags: Tags,
}

impl<'g> Tree<'g> {
    /// A few random features. Leaving the others out makes those meet more often (Groce and
    /// others, "Swarm Testing", 2012).
    pub fn features(grammar: &Grammar, random: &mut Rng) -> Tags {
        let mut features = 0;
        for _ in 0..random.usize(2..4) {
            features |= grammar.features[random.usize(..grammar.features.len())];
        }
        features
    }

    /// A program with only the parts that the grammar demands.
    pub fn seed(grammar: &'g Grammar, features: Tags, random: &mut Rng) -> Option<Tree<'g>> {
        let root = Drawing::of(grammar, features, random).node(0, features, DEPTH + 1)?;
        Some(Tree { grammar, features, root, suspects: Vec::new() })
    }

    /// Remembers the part with this text, at which a run of a changed tree fails. Later changes
    /// often put it in other places, where a verifier may overlook it.
    pub fn suspect(&mut self, changed: &Tree<'g>, culprit: &str) {
        for site in changed.sites() {
            for node in changed.at(&site).iter().filter(|node| !node.children.is_empty()) {
                let mut text = String::new();
                node.write(site.tags, &mut text);
                if text == culprit {
                    return self.suspects.push((site.hole.sort, node.clone()));
                }
            }
        }
    }

    /// The same with `assert false` at its end, which exposes any contradiction that a verifier has
    /// assumed on the way.
    pub fn probed(&self) -> Tree<'g> {
        Tree { features: self.features | self.grammar.probe, ..self.clone() }
    }

    /// The features that some part of the program needs.
    pub fn used_features(&self) -> Tags {
        let sites = self.sites();
        let nodes = sites.iter().flat_map(|site| self.at(site));
        nodes.fold(0, |tags, node| tags | node.production.needs) & self.features
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.root.write(self.features, &mut text);
        text
    }

    /// Adds a part, replaces one, or wraps one in a new part. New parts often repeat old ones, as
    /// claims and the code that they are about do.
    pub fn mutated(&self, random: &mut Rng) -> Option<Tree<'g>> {
        let sites = self.sites();
        let adds = random.u8(..5) < 3;
        let suits = |site: &&Site| match (site.hole.count, self.at(site).is_empty()) {
            (Count::Any, _) | (Count::Optional, true) if adds => true,
            (_, is_empty) => !adds && !is_empty && self.grammar.sorts[site.hole.sort].len() > 1,
        };
        let site = random.choice(sites.iter().filter(suits).collect::<Vec<_>>())?;
        let stock = sites.iter().flat_map(|it| self.at(it).iter().map(|node| (it.hole.sort, node)));
        let mut drawing = Drawing {
            stock: stock.collect(),
            suspects: &self.suspects,
            ..Drawing::of(self.grammar, self.features, random)
        };
        let mut new = drawing.node(site.hole.sort, site.tags, DEPTH)?;
        let mut tree = self.clone();
        let nodes = tree.at_mut(site);
        if adds {
            let anywhere = random.usize(..=nodes.len());
            nodes.insert(if random.bool() { nodes.len() } else { anywhere }, new);
        } else {
            let position = random.usize(..nodes.len());
            let inner = new.production.holes.iter().position(|it| it.sort == site.hole.sort);
            if let Some(inner) = inner.filter(|_| random.bool()) {
                new.children[inner] = vec![nodes[position].clone()];
            }
            nodes[position] = new;
        }
        Some(tree)
    }

    /// The trees that are one step simpler.
    pub fn reductions(&self) -> Vec<Tree<'g>> {
        let mut smaller = Vec::new();
        for feature in (0..Tags::BITS).map(|bit| 1 << bit).filter(|it| has(self.features, *it)) {
            smaller.push(Tree { features: self.features & !feature, ..self.clone() });
        }
        let sites = self.sites();
        for site in &sites {
            let simplest = Drawing::of(self.grammar, self.features, &mut Rng::with_seed(0)).node(
                site.hole.sort,
                site.tags,
                0,
            );
            for position in 0..self.at(site).len() {
                let prefix = [&site.path[..], &[(site.index, position)]].concat();
                let inner = sites
                    .iter()
                    .filter(|it| it.hole.sort == site.hole.sort && it.path.starts_with(&prefix));
                let mut replacements: Vec<_> = inner.map(|it| self.at(it).to_vec()).collect();
                replacements.extend(simplest.iter().map(|node| vec![node.clone()]));
                replacements.push(Vec::new());
                for replacement in replacements {
                    if replacement.len() == 1 || site.hole.count != Count::One {
                        let mut tree = self.clone();
                        tree.at_mut(site).splice(position..=position, replacement);
                        smaller.push(tree);
                    }
                }
            }
        }
        smaller
    }

    fn sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        self.root.collect_sites(&mut Vec::new(), self.features, &mut sites);
        sites
    }

    fn at(&self, site: &Site) -> &[Node<'g>] {
        let node = site.path.iter().fold(&self.root, |node, (hole, it)| &node.children[*hole][*it]);
        &node.children[site.index]
    }

    fn at_mut(&mut self, site: &Site) -> &mut Vec<Node<'g>> {
        let mut node = &mut self.root;
        for &(hole, position) in &site.path {
            node = &mut node.children[hole][position];
        }
        &mut node.children[site.index]
    }
}

impl Node<'_> {
    fn write(&self, tags: Tags, text: &mut String) {
        for piece in self.production.pieces.iter().filter(|piece| has(tags, piece.needs)) {
            match &piece.content {
                Content::Text(own) => text.push_str(own),
                Content::Hole(index) => {
                    for child in &self.children[*index] {
                        child.write(self.production.holes[*index].tags_within(tags), text);
                    }
                }
            }
        }
    }

    fn fits(&self, tags: Tags) -> bool {
        let mut holes = self.production.holes.iter().zip(&self.children);
        has(tags, self.production.needs)
            && holes.all(|(hole, nodes)| nodes.iter().all(|it| it.fits(hole.tags_within(tags))))
    }

    fn collect_sites(&self, path: &mut Vec<(usize, usize)>, tags: Tags, sites: &mut Vec<Site>) {
        for (index, hole) in self.production.holes.iter().enumerate() {
            if has(tags, hole.needs) {
                let tags = hole.tags_within(tags);
                sites.push(Site { path: path.clone(), index, hole: *hole, tags });
                for (position, child) in self.children[index].iter().enumerate() {
                    path.push((index, position));
                    child.collect_sites(path, tags, sites);
                    path.pop();
                }
            }
        }
    }
}

struct Drawing<'d, 'g> {
    grammar: &'g Grammar,
    features: Tags,
    random: &'d mut Rng,
    /// The parts that the program has already, with their sorts.
    stock: Vec<(usize, &'d Node<'g>)>,
    suspects: &'d [(usize, Node<'g>)],
}

impl<'d, 'g> Drawing<'d, 'g> {
    fn of(grammar: &'g Grammar, features: Tags, random: &'d mut Rng) -> Drawing<'d, 'g> {
        Drawing { grammar, features, random, stock: Vec::new(), suspects: &[] }
    }

    /// None if the tags allow nothing of that sort.
    fn node(&mut self, sort: usize, tags: Tags, depth: usize) -> Option<Node<'g>> {
        let options = &self.grammar.sorts[sort];
        if self.random.u8(..3) == 0 {
            let fitting =
                self.suspects.iter().filter(|(own, node)| *own == sort && node.fits(tags));
            if let Some((_, node)) = self.random.choice(fitting.collect::<Vec<_>>()) {
                return Some(node.clone());
            }
        }
        if options.len() > 1 && self.random.u8(..5) == 0 {
            let fitting = self.stock.iter().filter(|(own, node)| *own == sort && node.fits(tags));
            if let Some((_, node)) = self.random.choice(fitting.collect::<Vec<_>>()) {
                return Some((*node).clone());
            }
        }
        let production = self.production(options, sort, tags, depth)?;
        // A sort that offers no choice does not count as a level.
        let depth = if options.len() > 1 { depth.saturating_sub(1) } else { depth };
        let mut children = Vec::new();
        for hole in &production.holes {
            let is_filled = hole.count == Count::One
                || depth > 0 && !self.stock.is_empty() && self.random.bool();
            let mut nodes = Vec::new();
            if is_filled && has(tags, hole.needs) {
                nodes.push(self.node(hole.sort, hole.tags_within(tags), depth)?);
            }
            children.push(nodes);
        }
        Some(Node { production, children })
    }

    fn production(
        &mut self,
        options: &'g [Production],
        sort: usize,
        tags: Tags,
        depth: usize,
    ) -> Option<&'g Production> {
        let mut options: Vec<_> = options.iter().filter(|it| has(tags, it.needs)).collect();
        if depth == 0 && self.stock.is_empty() {
            return options
                .into_iter()
                .next()
                .filter(|it| it.holes.iter().all(|it| it.sort != sort));
        }
        if depth == 0 && options.iter().any(|it| it.holes.is_empty()) {
            options.retain(|it| it.holes.is_empty());
        } else if depth == 0 {
            options.truncate(1);
            options.retain(|it| it.holes.iter().all(|it| it.sort != sort));
        }
        let weight =
            |it: &Production| it.weight * BOOST.pow((it.needs & self.features).count_ones());
        let mut drawn = self.random.u32(..options.iter().copied().map(weight).sum::<u32>().max(1));
        options.into_iter().find(|production| {
            let is_drawn = drawn < weight(production);
            drawn = drawn.saturating_sub(weight(production));
            is_drawn
        })
    }
}
