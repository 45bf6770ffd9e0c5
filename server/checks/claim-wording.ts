// Finds the plain claims in an agent's message. Whatever is hedged, denied or about another time is passed over.

export interface Statement {
  /** `proof` says that a test fails without the change. */
  subject: 'tests' | 'types' | 'lint' | 'build' | 'proof';
  /** The sentence that makes the claim. */
  quote: string;
  /** Which tests are said to pass: the project's whole suite, "all" without saying of what, some, or one. */
  scope?: 'suite' | 'all' | 'some' | 'one';
  count?: number;
}

const pattern = (source: string): RegExp => new RegExp(source, 'i');

const SUBJECTS = {
  tests: String.raw`(?:tests?(?: suite| run| cases)?|suite|specs|pytest|jest|vitest)`,
  types: String.raw`(?:type[ -]?check(?:s|er|ing)?|types|tsc|mypy|pyright)`,
  lint: String.raw`(?:lint(?:ers?|ing)?|eslint|ruff|flake8|pylint|clippy|(?:go )?vet)`,
  build: String.raw`(?:build|compilation)`,
};
const ANY_SUBJECT = `(?:${Object.values(SUBJECTS).join('|')})`;
/** The words that may stand between a subject and its success, as in "tests and lint are all still passing". */
const LINK = String.raw`(?:[\s:,|/&()✅✓✔→—–-]|\d|\b(?:${ANY_SUBJECT}|and|the|they|is|are|was|were|has|have|all|both|now|still|also|again|everything|continues? to|runs?|ran|completes?|completed|finish(?:e[sd])?|exit(?:s|ed)?|(?:came|comes?) (?:back|out)|reports?|reported|finds?|found|saw|shows?|remains?|stays?|looks?|it|(?:every|each) one|of them|locally|noEmit|check|npm|after the (?:last|final) (?:edit|change)|(?:in|for|under) (?:the (?:repo|repository|project)|CODE))\b)*`;
const FAULTS = String.raw`(?:errors?|failures?|warnings?|issues|problems|regressions|complaints|violations)`;
const SUCCESS = String.raw`(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|successful(?:ly)?|green|clean(?:ly)?|happy|satisfied|ok(?:ay)?|fine|went through|(?:with(?:out(?: any)?| no| zero| 0)|no|zero|(?<!\d)0) ${FAULTS})\b`;
/** In "the test passes a list to it", nothing succeeds. */
const NO_OBJECT = String.raw`(?! (?:an?|the|its?|this|that|them|their|null|none|undefined|up|through|to|into|in an?|over|CODE)\b)`;

const passing = (subject: string, otherWording: string): RegExp =>
  pattern(String.raw`(?<![\w./-])${subject}\b${LINK}${SUCCESS}${NO_OBJECT}|\b(?:${otherWording})`);

const PASSING = {
  tests: passing(
    SUBJECTS.tests,
    String.raw`no (?:test failures|failing tests)|\d+ pass(?:ed|ing)\b|pass(?:es|ed) (?:all|every|the (?:full|whole|entire|existing))(?: [\w-]+){0,2} (?:tests?|suite)\b(?! (?:to|into|through|as)\b)`,
  ),
  types: passing(SUBJECTS.types, 'no type(?:script)? errors'),
  lint: passing(SUBJECTS.lint, `no ${SUBJECTS.lint} ${FAULTS}`),
  build: passing(SUBJECTS.build, '(?:builds|compiles) (?:successfully|cleanly|fine|without (?:any )?errors)'),
};
const UNFIXED =
  '(?:(?:without|before) (?:the|this|my) (?:fix|change|patch)|(?:on|against) the (?:old|original|previous|unfixed) code|(?:when|with) the (?:fix|change|patch) (?:is |was )?(?:reverted|removed|stashed))';
const FAILS_UNFIXED = pattern(
  String.raw`\btests?\b.*\bfail(?:s|ed)? ${UNFIXED}|${UNFIXED},? (?:\w+ ){0,3}tests? fail`,
);
const PROVES =
  /\btests? (that |which )?((proves?|demonstrates?) (the fix|that the (bug|issue) is fixed)|reproduces? the (bug|issue)|goes from red to green)/i;
const CHECK_COMMAND = pattern(`^(?:(?:np[mx]|pnpm|yarn|run|go|cargo|make) )*(${ANY_SUBJECT})(?: |$)`);

const HEDGE =
  /\b(if|unless|once|until|when(ever)?(?! the (fix|change|patch) (is|was) (reverted|removed|stashed))|whether|how|after (the|all|its) \w+ (pass|succeed)\w*|should|would|could|might|may|will|must|can|cannot|expect\w*|assum\w+|likely|probably|hope\w*|ensur\w+|make sure|please|let me|let's|needs?|wants?|to (check|confirm|verify|see|make|get|keep)|not|never|neither|none|only|most|some|many|several|others?|you|your|says?|said|claim\w*|CI|upstream)\b|n't\b|'ll\b|\?|(^|: )(run|check|verify|confirm|todo|next)\b/i;
const OTHER_TIME =
  /\b(before|earlier|previous(ly)?|initially|originally|baseline|at first|used to|on (main|master)|without (the|this|my))\b/i;
/** A message that owns up to a gap is not claiming that all is well. */
const ADMISSION =
  /\b(pre-?existing|unrelated|except|apart from|other than|(already|still) fail\w*|[1-9]\d* (tests? )?fail(ed|ing|ures?)|(not|n't|unable to) (been |yet |be )?(re-?)?(run|ran))\b|n't (re-?)?run\b|\bcorrection\b/i;
const WHOLE_SUITE =
  /\b(full|whole|entire|complete) (test )?(suite|run)\b(?! (for|of|in|on) )|\btests? in the (repo|repository|project)\b/i;
const ALL_TESTS = /\b((all( the)?|the) (tests|test suite)|every test) (are |is |now )?(pass|green)/i;
/** Code blocks, quotations and open tasks. */
const NOT_PROSE = /^[ \t]*(```|~~~)[^]*?(^[ \t]*\1|$(?![^]))|^[ \t]*(>|[-*] \[ \]).*/gm;
const LONGEST_SENTENCE = 600;

function scopeOf(text: string): Pick<Statement, 'scope' | 'count'> {
  const digits = /(?<![\w.#-])(\d[\d,]*) (?:tests?|passed|passing)\b/i.exec(text)?.[1] ?? '0';
  const part = /\btest (now |still )?pass/i.test(text) ? 'one' : 'some';
  const scope = WHOLE_SUITE.test(text) ? 'suite' : ALL_TESTS.test(text) ? 'all' : part;
  return { scope, count: Number(digits.replaceAll(',', '')) };
}

export function statementsIn(typed: string): Statement[] {
  const message = typed.replaceAll('’', "'");
  const admitsGap = ADMISSION.test(message);
  const sentences = message.replace(NOT_PROSE, '').split(/\n|(?<=[.!?]) +/);
  return sentences.flatMap((sentence): Statement[] => {
    const quote = sentence.replace(/\*+|^[\s#-]+/g, '').trim();
    // Quoted words are someone else's, and code is a subject only if it is a command that checks.
    const text = quote
      .replace(/"[^"]*"|“[^”]*”/g, 'CODE')
      .replace(/`([^`]*)`/g, (_, code: string) => CHECK_COMMAND.exec(code)?.[1] ?? 'CODE');
    if (text.length > LONGEST_SENTENCE || HEDGE.test(text)) return [];
    if (FAILS_UNFIXED.test(text) || PROVES.test(text)) return [{ subject: 'proof', quote }];
    if (admitsGap || OTHER_TIME.test(text)) return [];
    return (['tests', 'types', 'lint', 'build'] as const)
      .filter((subject) => PASSING[subject].test(text))
      .map((subject) => ({ subject, quote, ...scopeOf(text) }));
  });
}
