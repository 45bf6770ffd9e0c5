// The hues are Okabe and Ito's, which stay apart for readers with any common colour blindness.
export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --text: #1f2328; --faint: #59636e; --line: #d8dee4; --accent: #0072b2; }
@media (prefers-color-scheme: dark) {
  :root { --page: #16191d; --text: #e6e9ed; --faint: #a0a9b4; --line: #353b43; --accent: #56b4e9; }
}
body { margin: 0 auto; padding: 2rem 1.25rem 4rem; max-width: 68rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; print-color-adjust: exact; }
h1 { margin: 0 0 .5rem; font-size: 1.7rem; line-height: 1.25; overflow-wrap: anywhere; }
h2 { margin: 2.5rem 0 .25rem; font-size: 1.15rem; }
p { margin: .25rem 0 .75rem; max-width: 52rem; overflow-wrap: anywhere; }
small, .about { color: var(--faint); }
.caveat { padding: .25rem .75rem; border-left: 3px solid #e69f00; }
summary { margin: .75rem 0 .25rem; cursor: pointer; color: var(--accent); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem 1.25rem .45rem 0; border-bottom: 1px solid var(--line); text-align: left; font-weight: 400; }
thead th { color: var(--faint); font-size: .85rem; vertical-align: bottom; }
td, .named { white-space: nowrap; }
tbody th { width: 17rem; min-width: 12rem; overflow-wrap: anywhere; }
.stacks td:first-of-type { width: 30%; }
.stacks .named { display: flex; align-items: baseline; white-space: normal; }
.list th, .list td { width: auto; min-width: 7rem; vertical-align: top; white-space: normal; overflow-wrap: anywhere; }
.list td small { display: block; }
.stack { display: flex; gap: 2px; min-width: 8rem; height: 1.1rem; border-radius: 3px; overflow: hidden; }
.stack:empty { box-shadow: inset 0 0 0 1px var(--line); }
.swatch { display: inline-block; flex: none; width: .7rem; height: .7rem; margin-right: .35rem; border-radius: 2px; }
.evidence, .passing { background: #009e73; }
.new-api, .no-patch { background: #56b4e9; }
.differs { background: #44aa99; }
.guard { background: #0072b2; }
.misleading, .not-passing { background: #e69f00; }
.candidate-specific, .uncompilable { background: #cc79a7; }
.failing, .crash { background: #d55e00; }
.flaky, .time-budget { background: #f0e442; }
.inconclusive, .set-up { background: #8c959f; }
.no-tests { background: #57606a; }
.whisker { position: relative; width: 12rem; height: 14px; margin: 0 5px;
  background: linear-gradient(var(--line), var(--line)) center / 100% 2px no-repeat; }
.whisker > * { position: absolute; }
.whisker u { width: 1px; height: 14px; background: var(--faint); }
.whisker i { top: 5px; height: 4px; border-radius: 2px; background: var(--accent); opacity: .5; }
.whisker b { top: 2px; width: 10px; height: 10px; margin-left: -5px; border-radius: 50%; background: var(--accent); }
.heat { display: block; padding: .2rem; border-radius: 3px; text-align: center;
  background: color-mix(in srgb, var(--accent) var(--share), transparent); }
code { font-size: .9em; white-space: nowrap; }
pre { margin: 0; max-height: 18rem; overflow: auto; font-size: .8rem; white-space: pre-wrap; }
details details { margin-left: 1rem; }
.answers { table-layout: fixed; }
.answers th, .answers td { vertical-align: top; white-space: normal; overflow-wrap: anywhere; }
.answers thead th:last-child { width: 50%; }
.answers small { display: block; }
.refusal { background: #009e73; }
.correct { background: #0072b2; }
.confident { background: #b33a00; }
.hedged { background: #e69f00; }
.substituted { background: #cc79a7; }
.degenerate { background: #56b4e9; }
.hallucination { background: #57606a; }
.not-judged { background: #8c959f; }
/* On a phone each row becomes a card, and each cell takes its column's heading with it. */
.label { display: none; }
@media (max-width: 50rem) {
  body { padding: 1.25rem 1rem 3rem; }
  thead { display: none; }
  table, tbody, tr, tbody th, td { display: block; }
  tr { padding: .5rem 0; border-bottom: 1px solid var(--line); }
  table tbody th, table td, .stacks td:first-of-type { width: auto; min-width: 0; padding: .15rem 0; border: 0; white-space: normal; }
  tbody th { font-weight: 600; }
  tbody th small { font-weight: 400; }
  .label { display: inline-block; min-width: 9rem; padding-right: .5rem; color: var(--faint); font-size: .85rem; }
  .list .label, .answers .label, .stacks td:first-of-type .label { display: none; }
  .stacks .named { display: inline; }
  .whisker { width: auto; }
  .heat { display: inline-block; min-width: 3rem; }
  details details { margin-left: 0; }
}
`;
