cdef enum:
    # Kinds of token. A punctuation mark is its own character code.
    END_OF_TEXT = 0
    WORD = 1
    QUOTED = 2


cdef struct Token:
    int kind
    Py_ssize_t start  # byte offsets from the start of the text
    Py_ssize_t stop
    int line
    int column


cdef class Scanner:
    cdef object stream
    cdef readonly str source
    cdef bytes window          # the part of the text that is in memory
    cdef const unsigned char* text
    cdef Py_ssize_t window_start
    cdef Py_ssize_t window_stop
    cdef Py_ssize_t held       # the window keeps everything from this offset on
    cdef Py_ssize_t offset     # of the next unread byte
    cdef int line
    cdef int column
    cdef Token token           # the last one scanned
    cdef list comments         # those skipped just before `token`, as bytes; None if none

    cdef int peek(self) except -2
    cdef bint refill(self) except -1
    cdef void advance(self) noexcept
    cdef bytes ahead(self, Py_ssize_t size)
    cdef bint at_block_end(self) except -1
    cdef int skip_blanks(self) except -1
    cdef str read_until(self, const char* marks)
    cdef int skip_comment(self) except -1
    cdef int skip_quoted(self, int quote) except -1
    # In Newick the marks that only NEXUS uses, such as `=` and `<`, are part of a word.
    cdef int scan(self, bint newick) except -1
    cdef const char* bytes_at(self, Py_ssize_t offset) noexcept
    cdef bytes raw(self, const Token* token)
    cdef str spelling(self, const Token* token)
    cdef object position_of(self, const Token* token)
