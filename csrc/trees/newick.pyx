"""The grammar of Rich Newick, for gene trees and networks alike."""

from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport NAN, isfinite, isnan
from libc.string cimport memchr

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport ForestBuilder, Tree
from phylonet_py._core.trees.scanner cimport END_OF_TEXT, QUOTED, WORD, Scanner, Token

import re

from phylonet_py.errors import InputError, LimitError
from phylonet_py.limits import MAX_GENE_TREES, MAX_TREE_NODES

cdef enum:
    LENGTH
    SUPPORT
    PROBABILITY
    FIELD_COUNT

cdef int NODE_LIMIT = MAX_TREE_NODES
FIELD_NAMES = ("Branch length", "Support", "Probability")
NO_PROBABILITY = "Probability must be between zero and one inclusive.  Found '{}'."
WEIGHT_TAG = re.compile(rb"&[Ww](?![A-Za-z_])\s*=?\s*([^/]*)(?:/(.*))?", re.DOTALL)
# RAxML's branch labels, and the annotations of MrBayes, BEAST, NHX and ASTRAL.
SUPPORT_COMMENT = re.compile(
    rb"(?:^|(?:^|[&,:;])(?:posterior|prob|B|pp1|localPP)=)"
    rb"(\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?:$|[,:;])"
)
# As SpeciesNetwork writes it.
GAMMA_COMMENT = re.compile(rb"[&,]gamma=([^,]*)")
# What programs print for a length or support that they could not estimate.
NO_ESTIMATE = re.compile(
    r"[-+]?(nan|inf|infinity|[\d.]+e\+?\d{3,}|1\.#(inf|ind|qnan)0*)|n/?a|none|null|[-?]", re.I
)


cdef struct Node:
    int parent
    int children
    Token label   # empty if the node has none
    Token hybrid  # what follows `#`, that mark included; empty if there is none
    double[3] fields
    double comment_support


cdef class NewickReader:
    """Reads one Newick string a call. Gene trees pile up until `finish`."""

    cdef Scanner scanner
    cdef Arena arena
    cdef Node* nodes  # of the last string, in preorder
    cdef int size
    cdef ForestBuilder builder
    cdef bint keep_lengths
    cdef int support_place  # in a label such as 88.1/95, from 1; 0 for the last
    cdef bint repeated_tips
    cdef Py_ssize_t integer_stop  # where the last number that a decimal comma could go on ended
    cdef dict taxon_by_bytes
    cdef dict translation
    cdef Py_ssize_t* last_tree_with  # per taxon
    cdef Py_ssize_t tree_count
    cdef readonly dict taxa
    cdef readonly double weight     # these three describe the last string
    cdef readonly bint unrooted
    cdef readonly int line
    cdef readonly int most_supports  # in one label so far

    def __cinit__(self, bint keep_lengths=True, int support_place=0, bint repeated_tips=False):
        self.arena = Arena()
        self.builder = ForestBuilder()
        self.keep_lengths = keep_lengths
        self.support_place = support_place
        self.repeated_tips = repeated_tips
        self.taxa = {}
        self.translate({})

    def translate(self, dict table not None):
        """Sets the TRANSLATE table for the strings that follow."""
        self.translation = table
        self.taxon_by_bytes = {}

    def finish(self):
        return self.builder.finish()

    def read_gene_tree(self, Scanner scanner not None):
        """False at the end of the text."""
        return self.parse(scanner) and self.keep_gene_tree()

    cpdef bint keep_gene_tree(self) except -1:
        """Adds the last string to the gene trees."""
        if self.tree_count == MAX_GENE_TREES:
            raise LimitError(f"More than {MAX_GENE_TREES:,} gene trees.", self.scanner.position)
        if self.size == 1:
            raise self.no_tree()
        self.tree_count += 1
        self.builder.start_draft(self.size)
        cdef Tree* draft = &self.builder.draft
        cdef Node* node
        cdef int index
        for index in range(self.size):
            node = &self.nodes[index]
            if node.hybrid.stop:
                message = "Trees may not contain hybrid nodes. A name with '#' needs quotes."
                raise self.error(message, &node.hybrid)
            draft.parent[index] = node.parent
            draft.taxon[index] = -1 if node.children else self.leaf_taxon(node)
            draft.length[index] = node.fields[LENGTH] if self.keep_lengths else NAN
            draft.support[index] = self.support_of(index)
        return self.builder.keep_draft()

    def read_nodes(self, Scanner scanner not None):
        """Each node as written: (parent, label, tag, length, support, gamma, position)."""
        cdef Node* node
        cdef int index
        rows = []
        for index in range(self.size if self.parse(scanner) else 0):
            node = &self.nodes[index]
            label = scanner.spelling(&node.label)
            if node.children and label.startswith("[") and isnan(node.fields[SUPPORT]):
                node.fields[SUPPORT] = self.label_support(&node.label)
                label = label if isnan(node.fields[SUPPORT]) else ""
            rows.append((
                node.parent,
                label if node.children else self.translation.get(label, label),
                scanner.spelling(&node.hybrid),
                *[None if isnan(field) else field for field in node.fields],
                scanner.position_of(&node.label),
            ))
        return rows

    cdef bint parse(self, Scanner scanner) except -1:
        cdef int current
        cdef bint after_integer
        cdef Token* token = &scanner.token
        self.scanner = scanner
        scanner.held = min(scanner.offset, scanner.token.start)
        scanner.scan(True)
        if token.kind == END_OF_TEXT:
            return False
        self.line = token.line
        self.read_tags()
        self.size = 0
        self.integer_stop = -2
        current = self.open_node(-1)
        while True:
            while token.kind == c"(":
                scanner.scan(True)
                current = self.open_node(current)
            after_integer = token.kind == WORD and token.start == self.integer_stop + 1
            self.read_label_and_fields(&self.nodes[current])
            if after_integer:
                self.refuse_decimal_comma(current)
            while token.kind == c")" and current > 0:
                current = self.nodes[current].parent
                scanner.scan(True)
                self.read_label_and_fields(&self.nodes[current])
            if token.kind == c"," and current > 0:
                scanner.scan(True)
                current = self.open_node(self.nodes[current].parent)
            elif current == 0 and token.kind in (c";", END_OF_TEXT):
                return True
            elif self.size == 1:
                raise self.no_tree()
            else:
                raise self.error(self.unexpected(current > 0), token)

    cdef int refuse_decimal_comma(self, int leaf) except -1:
        """`A:0,15` is valid Newick, with a tip 15. So is `((1,2):1,3)`, where that is meant."""
        cdef Node* node = &self.nodes[leaf]
        cdef int first = 0
        if not isnan(node.fields[LENGTH]) or isnan(self.number_in(&node.label)):
            return 0
        while self.nodes[first].children:
            first += 1
        after_leaf = self.nodes[leaf - 1].parent == node.parent
        if after_leaf or isnan(self.number_in(&self.nodes[first].label)):
            digits = self.scanner.spelling(&node.label)[:40]
            raise self.error(
                f"',{digits}' looks like part of a number with a decimal comma. Write numbers "
                "with a point or, if this is a tip, put its name in quotes.",
                &node.label,
            )
        return 0

    cdef double number_in(self, const Token* token) except? -1:
        if token.stop == token.start:
            return NAN
        return number(self.scanner.bytes_at(token.start), token.stop - token.start)

    cdef object no_tree(self):
        cdef Token* label = &self.nodes[0].label
        found = self.scanner.spelling(label) or self.scanner.spelling(&self.scanner.token)
        return self.error(f"Expected a tree in parentheses, found '{found[:40]}'.", label)

    cdef str unexpected(self, bint inside):
        cdef int kind = self.scanner.token.kind
        found = f"'{self.scanner.spelling(&self.scanner.token)[:40]}'"
        if not inside:
            if kind in (c")", c","):
                return f"Unbalanced parentheses: missing '(' for this {found}."
            return f"Expected ';' at the end of the tree, found {found}."
        if kind in (WORD, QUOTED):
            return f"Expected ',' or ')', found {found}. A name with a space needs single quotes."
        if kind == END_OF_TEXT:
            found = "the end of the text"
        return f"Unbalanced parentheses: missing ')' at {found}."

    cdef int read_tags(self) except -1:
        self.weight = 1.0
        self.unrooted = False
        for comment in self.scanner.comments or ():
            if comment.strip().upper() == b"&U":
                self.unrooted = True
            elif weight := WEIGHT_TAG.match(comment):
                try:
                    self.weight = float(weight[1]) / float(weight[2] or 1)
                except (ValueError, ZeroDivisionError):
                    self.weight = NAN
                if not (isfinite(self.weight) and self.weight >= 0):
                    raise self.error(
                        f"The weight in [{comment.decode()}] must be a number, zero or more.",
                        &self.scanner.token,
                    )
        return 0

    cdef int open_node(self, int parent) except -1:
        if self.size % 1024 == 0:
            self.arena.reserve(&self.nodes, (self.size + 1024) * sizeof(Node))
        if self.size >= NODE_LIMIT:
            raise LimitError(f"More than {NODE_LIMIT:,} nodes in one tree.", self.scanner.position)
        cdef Node* node = &self.nodes[self.size]
        node.parent = parent
        node.children = 0
        node.label = Token(WORD, 0, 0, self.scanner.token.line, self.scanner.token.column)
        node.hybrid = node.label
        node.fields[LENGTH] = node.fields[SUPPORT] = node.fields[PROBABILITY] = NAN
        node.comment_support = NAN
        if parent >= 0:
            self.nodes[parent].children += 1
        self.size += 1
        return self.size - 1

    cdef int step(self, Node* node) except -1:
        """Passes the current token of `node`, noting the numbers in a comment before it."""
        self.note_comments(node)
        return self.scanner.scan(True)

    cdef int note_comments(self, Node* node) except -1:
        if node.children and self.scanner.comments is not None:
            for comment in self.scanner.comments:
                if support := SUPPORT_COMMENT.search(comment):
                    node.comment_support = float(support[1])
        if node.hybrid.stop and self.scanner.comments is not None:
            for comment in self.scanner.comments:
                if gamma := GAMMA_COMMENT.search(comment):
                    node.fields[PROBABILITY] = number(gamma[1], len(gamma[1]))
                    if not 0 <= node.fields[PROBABILITY] <= 1:
                        message = NO_PROBABILITY.format(gamma[1].decode()[:40])
                        raise self.error(message, &node.hybrid)
        return 0

    cdef int read_label_and_fields(self, Node* node) except -1:
        cdef Token* token = &self.scanner.token
        cdef const char* word
        cdef const char* mark
        cdef int field = 0
        if token.kind == QUOTED:
            node.label = token[0]
            self.step(node)
        if token.kind == WORD:
            word = self.scanner.bytes_at(token.start)
            mark = <const char*> memchr(word, c"#", token.stop - token.start)
            if node.label.kind == QUOTED and mark != word:
                return 0
            if mark != word:
                node.label = token[0]
            if node.children and token.stop - token.start == 1 and word[0] == c"0":
                self.integer_stop = token.stop
            if mark != NULL:
                node.hybrid = token[0]
                node.hybrid.start += mark - word
                if mark != word:
                    node.label.stop = node.hybrid.start
            self.step(node)
        while token.kind == c":" and field < FIELD_COUNT:
            self.step(node)
            if token.kind == WORD:
                node.fields[field] = self.field_value(field)
                word = self.scanner.bytes_at(token.start)
                if memchr(word, c".", token.stop - token.start) == NULL:
                    self.integer_stop = token.stop
                self.step(node)
            field += 1
        return self.note_comments(node)

    cdef double field_value(self, int field) except? -1:
        cdef Token* token = &self.scanner.token
        cdef double value = self.number_in(token)
        if isnan(value):
            if field != PROBABILITY and NO_ESTIMATE.fullmatch(self.scanner.spelling(token)):
                return NAN
            message = FIELD_NAMES[field] + " '{}' is not a recognisable number."
        elif field == SUPPORT and value < 0:
            message = "Support must be between zero and a hundred inclusive.  Found '{}'."
        elif field == PROBABILITY and not 0 <= value <= 1:
            message = NO_PROBABILITY
        else:
            return value
        raise self.error(message.format(self.scanner.spelling(token)[:40]), token)

    cdef int leaf_taxon(self, Node* node) except -1:
        cdef bytes written = self.scanner.raw(&node.label)
        cdef int taxon = self.taxon_by_bytes.get(written, -1)
        if taxon < 0:
            name = self.scanner.spelling(&node.label)
            if not name:
                raise self.error("A leaf has no name.", &node.label)
            name = self.translation.get(name, name)
            if name not in self.taxa:
                self.arena.reserve(&self.last_tree_with, (len(self.taxa) + 1) * sizeof(Py_ssize_t))
                self.last_tree_with[len(self.taxa)] = 0
            taxon = self.taxon_by_bytes[written] = self.taxa.setdefault(name, len(self.taxa))
        if self.last_tree_with[taxon] == self.tree_count and not self.repeated_tips:
            message = f"Duplicate node {list(self.taxa)[taxon]}: a tree may hold each tip once."
            raise self.error(message, &node.label)
        self.last_tree_with[taxon] = self.tree_count
        return taxon

    cdef double support_of(self, int index) except? -1:
        cdef Node* node = &self.nodes[index]
        if not node.children or index == 0:
            return NAN
        if not isnan(node.fields[SUPPORT]):
            return node.fields[SUPPORT]
        # Beside a leaf at the root, a label is left over from rerooting and supports nothing.
        if node.parent == 0 and self.nodes[0].children == 2:
            if not self.nodes[1].children or self.nodes[self.size - 1].parent == 0:
                return NAN
        cdef double value = self.label_support(&node.label)
        return node.comment_support if isnan(value) else value

    cdef double label_support(self, const Token* label) except? -1:
        cdef Py_ssize_t size = label.stop - label.start - 2 * (label.kind == QUOTED)
        if size == 0:
            return NAN
        cdef const char* text = self.scanner.bytes_at(label.start) + (label.kind == QUOTED)
        if text[0] == c"[":
            annotation = SUPPORT_COMMENT.search(text[1:size - 1])
            return float(annotation[1]) if annotation else NAN
        cdef const char* stop = text + size
        cdef const char* slash
        cdef double value, chosen = NAN
        cdef int count = 0
        cdef bint numeric = False
        while text <= stop:
            slash = <const char*> memchr(text, c"/", stop - text)
            size = (stop if slash == NULL else slash) - text
            value = number(text, size)
            numeric |= not isnan(value)
            count += 1
            if count == 1 or self.support_place in (0, count):
                chosen = value
            text += size + 1
        if numeric:
            self.most_supports = max(self.most_supports, count)
            if 1 < count < self.support_place:
                written = self.scanner.spelling(label)[:40]
                message = f"The label '{written}' has no support number {self.support_place}."
                raise self.error(message, label)
        return chosen

    cdef object error(self, str message, const Token* token):
        return InputError(message, self.scanner.position_of(token))


cdef double number(const char* text, Py_ssize_t size) except? -1:
    """The finite number that is all of the text, else NaN. Independent of the locale."""
    cdef char* end
    cdef Py_ssize_t at = 0
    if at < size and text[at] in b"+-":
        at += 1
    if at < size and text[at] == c".":
        at += 1
    if at == size or not c"0" <= text[at] <= c"9":
        return NAN
    cdef double value = PyOS_string_to_double(text, &end, NULL)
    return value if end == text + size and isfinite(value) else NAN
