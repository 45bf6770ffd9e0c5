#!/usr/bin/env node
// CommonJS starts faster than a module, so the entry stays apart from the code it loads.
void import('./main.js').then(({ main }) => main(process.argv.slice(2)));
