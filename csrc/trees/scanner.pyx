"""The tokenizer of NEXUS and Newick: owns quotes, comments and position, and streams its text."""

from libc.string cimport strchr

import re
from unicodedata import normalize

from phylonet_py.errors import InputError, Position

cdef enum:
    CHUNK = 1 << 20
    LOOKAHEAD = 1024
    BLANK = 1
    MARK = 2
    NEXUS_MARK = 4

BLOCK_END = re.compile(rb"end(block)?\s*;\s*(begin\s|\[|#nexus|\Z)", re.IGNORECASE)
NOT_TEXT = "This is not UTF-8 text; save it as UTF-8."

cdef unsigned char[256] CLASSES
cdef unsigned char code
for code in b" \t\r\n\f\v\x1a":
    CLASSES[code] = BLANK
for code in b"(),:;[]":
    CLASSES[code] = MARK
for code in b"={}<>":
    CLASSES[code] = NEXUS_MARK


cdef class Scanner:
    def __cinit__(self, stream, str source not None):
        self.stream = stream
        self.source = source
        self.window = b""
        self.line = self.column = 1

    def next(self, bint newick=False):
        """The next token as (kind, text). The kind is a mark, `word`, `quoted` or `end`."""
        self.scan(newick)
        if self.token.kind == END_OF_TEXT:
            return "end", ""
        text = self.spelling(&self.token)
        if self.token.kind == WORD:
            return "word", text
        return ("quoted" if self.token.kind == QUOTED else text), text

    def unread(self):
        """Steps back to the start of the last token."""
        self.offset = self.token.start
        self.line = self.token.line
        self.column = self.token.column

    def skip_statement(self):
        """Passes the next `;`, or stops before the END of the block.

        Blocks of other programs may hold free text, and need not balance their quotes.
        """
        cdef int before = c" "
        cdef int byte = self.peek()
        while byte >= 0 and byte != c";":
            self.token = Token(WORD, self.offset, self.offset, self.line, self.column)
            self.held = self.offset
            if byte in (c"e", c"E") and CLASSES[before] and self.at_block_end():
                return
            if byte == c"[":
                self.skip_comment()
            elif byte == c"'" and (CLASSES[before] or before == c"'"):
                self.advance()
                while self.peek() not in (-1, c"'", c"\n"):
                    self.advance()
            if byte != c"[" and self.peek() >= 0:
                self.advance()
            before, byte = byte, self.peek()
        self.scan(False)

    def lead_in(self):
        """The text up to the next `(`, comment or end of line, and whether the line goes on."""
        self.skip_blanks()
        text = self.read_until(b"([\n")
        return text, self.peek() in (c"(", c"[")

    def rest_of_line(self):
        return self.read_until(b"\n")

    def hold(self):
        """Forgets the text before the last token; `held_text` starts there."""
        self.held = self.token.start

    def held_text(self):
        """The text as typed, from the token held to the end of the last one."""
        return self.bytes_at(self.held)[:self.token.stop - self.held].decode()

    def starts_with(self, bytes word not None):
        """Whether the unread text starts with `word` (lower case), blanks aside."""
        self.skip_blanks()
        return self.ahead(len(word)).lower() == word

    def at_end(self):
        """Whether only blanks are unread."""
        self.skip_blanks()
        return self.peek() < 0

    @property
    def position(self):
        """Where the last token starts."""
        return self.position_of(&self.token)

    cdef int peek(self) except -2:
        if self.offset == self.window_stop and not self.refill():
            return -1
        return self.text[self.offset - self.window_start]

    cdef bint refill(self) except -1:
        # Reading as much as is held keeps a very long statement linear.
        chunk = self.stream.read(max(<Py_ssize_t> CHUNK, self.window_stop - self.held))
        if not chunk:
            return False
        # Word processors leave no-break spaces, and joined files keep their byte-order marks.
        chunk = chunk.replace("\N{NO-BREAK SPACE}", " ").replace("\ufeff", "")
        self.window = self.window[self.held - self.window_start:] + chunk.encode()
        self.text = self.window
        self.window_start = self.held
        self.window_stop = self.held + len(self.window)
        return self.offset < self.window_stop

    cdef void advance(self) noexcept:
        cdef unsigned char byte = self.text[self.offset - self.window_start]
        self.offset += 1
        if byte == b"\n":
            self.line += 1
            self.column = 1
        elif byte & 0xC0 != 0x80:
            self.column += 1

    cdef bytes ahead(self, Py_ssize_t size):
        while self.window_stop - self.offset < size and self.refill():
            pass
        cdef Py_ssize_t at = self.offset - self.window_start
        return self.window[at:at + size]

    cdef bint at_block_end(self) except -1:
        return BLOCK_END.match(self.ahead(LOOKAHEAD)) is not None

    cdef int skip_blanks(self) except -1:
        while self.peek() >= 0 and CLASSES[self.peek()] == BLANK:
            self.advance()
        return 0

    cdef str read_until(self, const char* marks):
        """Makes one token of the text before the first of the marks."""
        self.token = Token(WORD, self.offset, self.offset, self.line, self.column)
        self.held = self.offset
        while self.peek() > 0 and strchr(marks, self.peek()) == NULL:
            self.advance()
        if self.peek() == 0:
            raise InputError(NOT_TEXT, self.position)
        self.token.stop = self.offset
        return self.spelling(&self.token).strip() if self.offset > self.token.start else ""

    cdef int skip_comment(self) except -1:
        cdef int byte
        cdef Py_ssize_t depth = 0
        while True:
            byte = self.peek()
            if byte < 0:
                raise InputError("This comment has no closing ']'.", self.position)
            self.advance()
            depth += (byte == c"[") - (byte == c"]")
            if depth == 0:
                break
        if self.comments is None:
            self.comments = []
        self.comments.append(
            self.bytes_at(self.token.start + 1)[:self.offset - self.token.start - 2]
        )
        return 0

    cdef int skip_quoted(self, int quote) except -1:
        cdef int byte
        while self.peek() == quote:  # a doubled quote continues the name
            self.advance()
            byte = self.peek()
            while byte != quote:
                if byte <= 0 or byte == c"\n":
                    raise InputError("This quote is not closed on its line.", self.position)
                self.advance()
                byte = self.peek()
            self.advance()
        return 0

    cdef int scan(self, bint newick) except -1:
        cdef int ends_word = BLANK | MARK | (0 if newick else NEXUS_MARK)
        cdef int byte
        self.comments = None
        while True:
            byte = self.peek()
            self.token = Token(END_OF_TEXT, self.offset, self.offset, self.line, self.column)
            if byte < 0:
                return 0
            if byte == c"[":
                self.skip_comment()
            elif CLASSES[byte] == BLANK:
                self.advance()
            else:
                break
        if CLASSES[byte] & ends_word:
            self.token.kind = byte
            self.advance()
        elif byte == c"'" or byte == c'"':
            self.token.kind = QUOTED
            self.skip_quoted(byte)
        else:
            self.token.kind = WORD
            while byte >= 0 and not CLASSES[byte] & ends_word:
                if byte == 0:
                    raise InputError(NOT_TEXT, self.position)
                self.advance()
                byte = self.peek()
        self.token.stop = self.offset
        return 0

    cdef const char* bytes_at(self, Py_ssize_t offset) noexcept:
        return <const char*> self.window + (offset - self.window_start)

    cdef bytes raw(self, const Token* token):
        if token.stop == token.start:
            return b""
        return self.bytes_at(token.start)[:token.stop - token.start]

    cdef str spelling(self, const Token* token):
        cdef str text = self.raw(token).decode()
        if token.kind == QUOTED:
            text = text[1:len(text) - 1].replace(text[0] * 2, text[0])
        return normalize("NFC", text)

    cdef object position_of(self, const Token* token):
        return Position(self.source, token.line, token.column)
