/** The form in which flags are compared: without a value, a negation or `-Werror=`. */
export function nameOf(flag: string): string {
  return flag
    .replace(/^-W(no-)?(error|fatal-errors)=/, '-W')
    .replace(/^(-[fWmg])no-/, '$1')
    .replace(/=.*/s, '');
}
