import { expect, test } from 'vitest';
import { LONGEST_TEXT, Mailbox } from '../../server/agents/mailbox';
import { scratchFolder } from '../support/scratch';

test('messages that do not fit in one call wait whole for the next', () => {
  const mailbox = new Mailbox(scratchFolder());
  const texts = ['a'.repeat(2000), 'b'.repeat(2000), 'c'.repeat(LONGEST_TEXT + 1)];
  texts.forEach((text, at) => mailbox.post(String(at), text));
  expect(mailbox.take({}, 1000)).toEqual([]);
  expect([0, 1, 2, 3].map(() => mailbox.take({}, LONGEST_TEXT))).toEqual([
    ...texts.map((text) => [text]),
    [],
  ]);
});

test('a message that was found outdated asks for another snapshot only when the code may have changed', () => {
  const mailbox = new Mailbox(scratchFolder());
  const about = { root: '/project', code: 'first' };
  mailbox.post('verdict', 'It is evidence.', { about });
  expect(mailbox.subjects(false)).toEqual([about]);
  expect(mailbox.take({ '/project': ['second'] })).toEqual([]);
  expect([mailbox.subjects(false), mailbox.subjects(true)]).toEqual([[], [about]]);
  expect(mailbox.take({ '/project': ['first'] })).toEqual(['It is evidence.']);
});
