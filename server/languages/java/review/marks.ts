import { hitFile, type MarkRules } from '../../../questions/coverage/tool';

/** A system property remembers the hit, since an interface or an inner class can't be given a field for it. */
export const marks: MarkRules = {
  statement: (mark) =>
    `if (java.lang.System.getProperty("probative.${mark.id}") == null) { java.lang.System.setProperty("probative.${mark.id}", ""); try { new java.io.File(${hitFile(mark)}).createNewFile(); } catch (java.io.IOException probativeError) { } }`,
};
