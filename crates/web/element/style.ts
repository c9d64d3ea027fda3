// The element's look. A page restyles it through `::part`.

export const STYLE = `
:host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; background: #141a20; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
.frame { position: absolute; inset: 0; container-type: size; color: #f4f6f8; font: 14px/1.4 system-ui, sans-serif; }
.surface, canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
.surface { touch-action: none; user-select: none; -webkit-user-select: none; cursor: grab; outline: none; }
.surface:active { cursor: grabbing; }
.dropping::after { content: ""; position: absolute; inset: 8px; border: 2px dashed; border-radius: 12px; pointer-events: none; }

progress { position: absolute; top: 0; left: 0; width: 100%; height: 3px; appearance: none; border: 0; background: none; }
progress::-webkit-progress-bar { background: none; }
progress::-webkit-progress-value { background: #8cc8ff; transition: width 0.2s; }
progress::-moz-progress-bar { background: #8cc8ff; }
progress:indeterminate { width: 30%; background: #8cc8ff; animation: sweep 1.4s linear infinite; }
@keyframes sweep { from { translate: -100%; } to { translate: 333%; } }

.bar, .message, .hint { position: absolute; background: rgb(16 20 26 / 0.72); border-radius: 10px; }
.bar { right: 10px; bottom: 10px; max-width: calc(100% - 20px); display: flex; align-items: center; gap: 2px; padding: 4px; }
button, select { flex: none; height: 32px; border: 0; border-radius: 7px; background: none; color: inherit; font: inherit; cursor: pointer; }
button { width: 32px; padding: 7px; }
select { padding: 0 4px; }
option { color: #141a20; }
button:hover, select:hover { background: rgb(255 255 255 / 0.16); }
svg { display: block; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
input[type="range"] { width: 120px; min-width: 40px; margin: 0 6px; accent-color: #8cc8ff; }
output { min-width: 5ch; margin-right: 4px; font-variant-numeric: tabular-nums; }

.message { top: 14px; left: 0; right: 0; width: fit-content; max-width: min(100% - 20px, 44em); max-height: calc(100% - 70px);
  margin: auto; display: flex; gap: 6px; padding: 4px 4px 4px 14px; }
.message p { margin: 6px 0; overflow: auto; overflow-wrap: anywhere; white-space: pre-line; }
.message.error { background: rgb(112 26 30 / 0.94); }
.hint { left: 10px; bottom: 10px; margin: 0; padding: 10px 14px; pointer-events: none; }
.invitation { position: absolute; inset: 0; display: grid; place-content: center; margin: 0; padding: 20px; text-align: center;
  opacity: 0.75; pointer-events: none; }

.stick { display: none; position: absolute; left: 14px; bottom: 14px; width: 96px; height: 96px; border-radius: 50%;
  background: rgb(16 20 26 / 0.35); touch-action: none; }
.stick::after { content: ""; position: absolute; inset: 28px; border-radius: 50%; background: rgb(255 255 255 / 0.6);
  translate: calc(var(--right, 0) * 28px) calc(var(--down, 0) * 28px); }
@container (width < 900px) { .hint { bottom: 58px; right: 10px; left: auto; max-width: calc(100% - 20px); } }
@media (pointer: coarse) {
  .stick { display: block; }
  .hint { display: none; }
  button, select { height: 40px; }
  button { width: 40px; padding: 10px; }
  @container (width < 560px) { .stick { bottom: 68px; } }
}
@media (prefers-reduced-motion) { progress:indeterminate { width: 100%; animation: none; } }
:host([no-controls]) :is(.bar, .hint, .stick) { display: none; }
`;
