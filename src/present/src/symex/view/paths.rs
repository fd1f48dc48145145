use heaplight_symex::Event;

use super::types::{PathEnd, PathView};
use crate::symex::run::Presenter;

impl Presenter<'_> {
    /// Each member's tree of paths, parents before their branches.
    pub fn paths(&self) -> Vec<PathView> {
        let mut paths = Vec::<PathView>::new();
        let mut path_of = Vec::<usize>::new();
        for (id, step) in (0..).zip(self.trace().steps()) {
            let Some(viewer) = self.viewer_of(step) else { break };
            let event = &step.content.event;
            let parent = step.parent.map(|parent| path_of[parent as usize]);
            let label = match *event {
                Event::Branch { side } | Event::Prune { side, .. } => {
                    Some(viewer.side_label(step.span, side))
                }
                _ => parent.is_none().then(|| viewer.name().into()),
            };
            let index = match (label, parent) {
                (None, Some(same)) => same,
                (label, _) => {
                    let label = label.unwrap_or_default();
                    let parent = parent.map(|parent| parent as u32);
                    paths.push(PathView {
                        label,
                        first: id,
                        last: id,
                        parent,
                        end: PathEnd::Unfinished,
                        reason: None,
                    });
                    paths.len() - 1
                }
            };
            path_of.push(index);
            let path = &mut paths[index];
            path.last = id;
            match event {
                _ if path.end == PathEnd::Failed => {}
                Event::Fail(_) | Event::Prune { .. } => {
                    path.end =
                        if event.failure().is_some() { PathEnd::Failed } else { PathEnd::Pruned };
                    path.reason = Some(viewer.sentence(step));
                }
                _ if event.ends_path() => path.end = PathEnd::Verified,
                _ => {}
            }
            if let Some(parent) = parent
                && parent != index
                && paths[parent].end != PathEnd::Failed
            {
                paths[parent].end = PathEnd::Branches;
            }
        }
        paths
    }
}
