import {
  Download,
  ExternalLink,
  FolderOpen,
  Keyboard,
  LayoutGrid,
  Menu,
  Share2,
  SlidersHorizontal,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { LessonsButton } from "../course/Lessons.tsx";
import { Gallery } from "../gallery/Gallery.tsx";
import { OptionsForm } from "../options/OptionsForm.tsx";
import { chooseFiles, savePrograms } from "../state/files.ts";
import { textSize, theme } from "../state/preferences.ts";
import { addressOf } from "../state/session.ts";
import { link } from "../state/workspace.ts";
import { Checkbox, Select } from "../ui/controls.tsx";
import { z3Progress } from "../z3/download.ts";
import { Share } from "./Share.tsx";
import { Shortcuts } from "./Shortcuts.tsx";

const DIALOGS = { gallery: Gallery, share: Share, shortcuts: Shortcuts };

export function Header() {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  return (
    <header class="header">
      <Brand />
      <button type="button" class="button quiet" onClick={() => setDialog("gallery")}>
        <LayoutGrid /> <span class="label">Examples</span>
      </button>
      <LessonsButton />

      <span class="spacer" />
      <Z3Download />
      <button type="button" class="button quiet" popovertarget="options">
        <SlidersHorizontal /> <span class="label">Options</span>
      </button>
      <div id="options" class="popover" popover="auto">
        <OptionsForm />
      </div>
      <button type="button" class="button primary" onClick={() => setDialog("share")}>
        <Share2 /> <span class="label">Share</span>
      </button>
      <button type="button" class="button quiet icon" aria-label="Menu" popovertarget="menu">
        <Menu />
      </button>
      <MainMenu onShortcuts={() => setDialog("shortcuts")} />
      {OpenDialog && <OpenDialog onClose={() => setDialog(undefined)} />}
    </header>
  );
}

function MainMenu({ onShortcuts }: { onShortcuts(): void }) {
  const item = { class: "button quiet", popovertarget: "menu" };
  return (
    <div id="menu" class="popover menu" popover="auto">
      <button type="button" {...item} onClick={chooseFiles}>
        <FolderOpen /> Open a file…
      </button>
      <button type="button" {...item} onClick={savePrograms}>
        <Download /> Save as a file
      </button>
      <button type="button" {...item} onClick={onShortcuts}>
        <Keyboard /> Keyboard
      </button>
      <hr />
      <Select
        label="Theme"
        value={theme.value}
        choices={{ system: "As the system", light: "Light", dark: "Dark" }}
        onChange={(value) => {
          theme.value = value;
        }}
      />
      <Checkbox
        label="Presentation mode"
        hint="Large type, for a projector."
        checked={textSize.value === "presentation"}
        onChange={(checked) => {
          textSize.value = checked ? "presentation" : "normal";
        }}
      />
    </div>
  );
}

export function EmbeddedHeader() {
  const openInFull = () => {
    const { embed: _, ...view } = link.value.view;
    window.open(addressOf({ ...link.value, view }), "_blank", "noopener");
  };
  return (
    <header class="header">
      <Brand />
      <span class="spacer" />
      <Z3Download />
      <button type="button" class="button quiet" onClick={openInFull}>
        <ExternalLink /> Open in full
      </button>
    </header>
  );
}

function Brand() {
  return (
    <h1 class="brand">
      <img src="./icon.svg" alt="" />
      <span>
        Heap<em>light</em>
      </span>
    </h1>
  );
}

function Z3Download() {
  if (z3Progress.value === null) return null;
  return (
    <label class="z3-download">
      <span class="label">Loading Z3</span> <progress value={z3Progress.value} />
    </label>
  );
}
