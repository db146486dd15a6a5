"""Running text: plain files, PDF, Word, treebanks and subtitles."""
