import { Dialog } from "../ui/Dialog.tsx";

const SHORTCUTS = {
  "On the timeline, and anywhere outside the editor": [
    ["→ ←", "Step forward and back (also Page Down and Page Up)"],
    ["↓ ↑", "Step into a statement, and out of it"],
    ["Space", "Play or pause"],
    ["Home End", "First and last step"],
    ["[ ]", "Previous and next mark on the timeline"],
  ],
  "In the editor (⌘ for Ctrl on a Mac)": [
    ["Ctrl+Enter", "Go to this line's step, and to the timeline"],
    ["F8", "Next error"],
    ["F12", "Go to the definition (also Ctrl and a click)"],
    ["F2", "Rename"],
    ["Ctrl+Space", "Complete a name"],
    ["Ctrl+/", "Comment or uncomment"],
    ["Ctrl+F", "Find and replace"],
    ["Esc Tab", "Leave the editor"],
  ],
} as const;

export function Shortcuts({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      {Object.entries(SHORTCUTS).map(([place, shortcuts]) => (
        <section key={place}>
          <h3 class="eyebrow">{place}</h3>
          <dl class="shortcuts">
            {shortcuts.map(([keys, effect]) => (
              <div key={keys}>
                <dt>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{effect}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
