import path from 'node:path';
import { testCasesIn } from '../support/replay-case';

testCasesIn(path.join(import.meta.dirname, 'check'));
