use super::{PathEnd, PathView};
use crate::Verification;
use crate::record::Role;

impl Verification {
    /// Each member's tree of paths, parents before their branches.
    pub fn paths(&self) -> Vec<PathView> {
        let (mut paths, mut path_of) = (Vec::<PathView>::new(), Vec::<usize>::new());
        for (id, step) in (0..).zip(self.trace().steps()) {
            let (record, parent) =
                (&step.content, step.parent.map(|parent| path_of[parent as usize]));
            let label = match &record.role {
                Role::Branch(label) | Role::Pruned(label) => Some(label.clone()),
                _ => parent.is_none().then(|| {
                    self.agenda.tasks[record.member]
                        .member
                        .name(&self.agenda.shared.program)
                        .to_string()
                }),
            };
            if let Some(label) = label {
                let parent = parent.map(|parent| parent as u32);
                paths.push(PathView {
                    label,
                    first: id,
                    last: id,
                    parent,
                    end: PathEnd::Unfinished,
                    reason: None,
                });
            }
            let index =
                parent.filter(|_| paths[paths.len() - 1].first != id).unwrap_or(paths.len() - 1);
            path_of.push(index);
            let path = &mut paths[index];
            path.last = id;
            match &record.role {
                _ if path.end == PathEnd::Failed => {}
                Role::Failure(_) => {
                    (path.end, path.reason) = (PathEnd::Failed, Some(record.sentence.to_string()))
                }
                Role::Pruned(_) => {
                    (path.end, path.reason) = (PathEnd::Pruned, Some(record.sentence.to_string()))
                }
                Role::End => path.end = PathEnd::Verified,
                _ => {}
            }
            if let Some(parent) =
                parent.filter(|&parent| parent != index && paths[parent].end != PathEnd::Failed)
            {
                paths[parent].end = PathEnd::Branches;
            }
        }
        paths
    }
}
