import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** The key that does the same. */
  shortcut?: string;
  class?: string;
  disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon: Icon, label, shortcut, class: kind, ...rest }: IconButtonProps) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button
      type="button"
      class={`button icon ${kind ?? "quiet"}`}
      aria-label={label}
      title={title}
      {...rest}
    >
      <Icon />
    </button>
  );
}

interface CheckboxProps {
  label: string;
  hint?: string;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Checkbox({ label, hint, checked, onChange }: CheckboxProps) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  value: Value;
  /** What each value is called. */
  choices: Record<Value, string>;
  onChange(value: Value): void;
}

export function Select<Value extends string>({
  label,
  value,
  choices,
  onChange,
}: SelectProps<Value>) {
  return (
    <label class="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
        {Object.entries<string>(choices).map(([choice, name]) => (
          <option key={choice} value={choice}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TextFieldProps {
  label: string;
  placeholder: string;
  /** Null while it is empty. */
  value: string | null;
  onChange(value: string | null): void;
}

export function TextField({ label, placeholder, value, onChange }: TextFieldProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        spellcheck={false}
        placeholder={placeholder}
        value={value ?? ""}
        onInput={(event) => onChange(event.currentTarget.value.trim() || null)}
      />
    </label>
  );
}

interface PanelProps {
  title: string;
  class?: string;
  /** What stands at the right of the title. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, class: kind = "", tools, children }: PanelProps) {
  return (
    <section class={`panel ${kind}`} aria-label={title}>
      <div class="panel-title">
        <h2 class="eyebrow">{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}
