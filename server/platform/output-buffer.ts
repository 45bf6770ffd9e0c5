const HEAD_LIMIT = 48 * 2 ** 20;
const TAIL_LIMIT = 256 * 2 ** 10;

/** Holds the start and the end of a process's output, so that a test printing gigabytes costs little memory. */
export class OutputBuffer {
  private readonly head: Buffer[] = [];
  private headSize = 0;
  private readonly recent: Buffer[] = [];
  private recentSize = 0;
  private droppedSize = 0;

  add(chunk: Buffer): void {
    this.recent.push(chunk);
    this.recentSize += chunk.length;
    for (
      let oldest = this.recent[0];
      oldest && this.recentSize - oldest.length >= TAIL_LIMIT;
      oldest = this.recent[0]
    ) {
      this.recent.shift();
      this.recentSize -= oldest.length;
      if (this.headSize >= HEAD_LIMIT) {
        this.droppedSize += oldest.length;
      } else {
        this.head.push(oldest);
        this.headSize += oldest.length;
      }
    }
  }

  tail(): string {
    return Buffer.concat(this.recent).toString('utf8');
  }

  text(): string {
    const gap = this.droppedSize > 0 ? [Buffer.from(`\n[${this.droppedSize} bytes left out]\n`)] : [];
    return Buffer.concat([...this.head, ...gap, ...this.recent]).toString('utf8');
  }
}
