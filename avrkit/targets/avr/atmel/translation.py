"""Each of Atmel's statements as GNU's."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from avrkit.machine.chip import Chip
from avrkit.sources import limits
from avrkit.sources.gather import Gathered
from avrkit.sources.syntax import NAME, Line, Statement, outside_strings
from avrkit.sources.text import QUOTED
from avrkit.targets.avr.atmel import expressions
from avrkit.targets.avr.atmel.addresses import CODE, DATA, EEPROM, Segment
from avrkit.targets.avr.atmel.dialect import IGNORED, low_half, refusal
from avrkit.targets.avr.atmel.expansion import Expansion
from avrkit.targets.avr.atmel.expressions import Refused, Tree
from avrkit.targets.avr.atmel.names import Names
from avrkit.targets.avr.atmel.preprocessing import BACKSLASH, preprocessed
from avrkit.targets.avr.chips import POINTERS
from avrkit.targets.avr.toolchain.advice import MALFORMED
from avrkit.targets.avr.toolchain.mnemonics import IMMEDIATE, JUMPS, OPERANDS
from avrkit.targets.avr.toolchain.symbols import Symbols, find_symbols, register_number

_SEGMENTS = {".cseg": CODE, ".dseg": DATA, ".eseg": EEPROM}
_RENAMED = {".dw": ".word", ".dd": ".long", ".dq": ".quad", ".elif": ".elseif"}
_RENAMED |= {".endmacro": ".endm"}
_DATA = (".db", ".word", ".long", ".quad")
_COMPUTED = (".word", ".long", ".quad", ".byte", ".skip", ".org", ".if", ".elseif", ".rept")
_WITH_POINTER = ("ld", "ldd", "st", "std", "lpm", "elpm", "spm")


@dataclass(frozen=True)
class Translation:
    lines: list[Line]  # In GNU's syntax, a statement each.
    expanded: list[Line]  # Still in Atmel's, but with no macros or conditions.
    symbols: Symbols


@dataclass(frozen=True)
class _Value:
    """An operand, which is written out last since it may name what comes after it."""

    tree: Tree
    may_repeat: bool
    prefix: str = ""


@dataclass(frozen=True)
class _Pending:
    word: str
    operands: tuple[str | _Value, ...] = ()
    labels: tuple[str, ...] = ()


def translate(source: Gathered, chip: Chip) -> Translation:
    clock = limits.ReadingClock()
    lines = list(preprocessed(source, chip))
    symbols = find_symbols([line for line, _ in lines])
    translator = _Translator(symbols, source.uses_stand_in, chip)
    expanded, pending = [], []
    for line, each in translator.expansion.steps(lines):
        clock.check(line.file)
        expanded.append(replace(line.call or line, code=translator.respelt(each)))
        pending += [(line, translator.segment, one) for one in translator.statement(each)]
    translated: list[Line] = []
    for index, (line, segment, one) in enumerate(pending):
        clock.check(line.file)
        is_last = index + 1 == len(pending) or pending[index + 1][0] is not line
        code = translator.written(one, segment)
        code = code if one.labels or not code else f"        {code}"
        comment = line.comment * is_last
        translated.append(replace(line, code=code + " " * bool(code and comment), comment=comment))
    first = next(iter(source.lines.values()))[0]
    heading = [Line(first.file, 1, code) for code in translator.origins()]
    return Translation(heading + translated, expanded, symbols)


class _Translator:
    def __init__(self, symbols: Symbols, includes_device: bool, chip: Chip) -> None:
        self._symbols, self._names = symbols, Names(symbols, includes_device, chip)
        self._flash_words = chip.flash_bytes // 2
        self.expansion = Expansion(self._names, self._decide)
        self.segment = CODE
        self._reserves = False  # Whether .byte sets space aside, as Atmel's does.
        self._here = ""
        self._has_gnu_blocks = False

    def origins(self) -> list[str]:
        used = [each for each in (EEPROM, DATA, CODE) if each in self._names.addresses.origins]
        rows = [row for each in used for row in (each.section, f"{each.origin}:")]
        return rows + [CODE.section] * bool(rows)

    def respelt(self, each: Statement) -> str:
        return str(replace(each, operands=tuple(map(self._respelt, each.operands))))

    def _respelt(self, text: str) -> str:
        respell = partial(re.sub, rf"(?<![\w.\\]){NAME}", lambda m: self._names.spelt(m[0]))
        return outside_strings(respell, text)

    def _decide(self, each: Statement) -> bool | None:
        text = ",".join(each.operands)
        if each.word in (".ifdef", ".ifndef") and text.isidentifier():
            is_defined = self._names.is_defined(text)
            if self._names.is_left_to_gnu(text) or (self.expansion.may_repeat and not is_defined):
                return None
            return is_defined == (each.word == ".ifdef")
        self._here = ""
        with suppress(Refused):  # It is refused again when it comes as a statement.
            if each.word == ".if" and isinstance(value := self._value(text), _Value):
                tree = self._names.bind_for_condition(value.tree)
                return bool(tree) if isinstance(tree, int) else None
        return None

    def statement(self, old: Statement) -> list[_Pending]:
        labels = tuple(
            self._names.place(label, self.segment) if label.isidentifier() else label
            for label in old.labels
        )
        self._here = ""
        if _names_pc(old.operands) and self.segment is CODE and not self._names.is_own("pc"):
            fresh = self._names.fresh_label("pc", self.expansion.may_repeat)
            label, self._here = self._names.place_fresh(fresh, CODE)
            labels += (label,)
        try:
            new = list(self._statement(old.word, old.operands))
        except Refused as error:
            new = [_Pending(_refused(_RENAMED.get(old.word, old.word), error))]
        return [_Pending("", labels=labels)] * bool(labels or not new) + new

    def _statement(self, word: str, operands: tuple[str, ...]) -> Iterator[_Pending]:
        word = _RENAMED.get(word, word)
        if missing := re.search(r"(?<!\\)@\d", re.sub(QUOTED, "", ",".join(operands))):
            raise Refused(f"{missing[0]} has no value. Give the macro more arguments.")
        if self._here and word in _DATA and _names_pc(operands[1:]):
            raise Refused("Within a list, assemblers differ on where PC is. Use a label.")
        if self._reserves and (word in OPERANDS or (word in _DATA and self.segment is DATA)):
            raise Refused(f"{word} cannot go in this segment. Put .cseg above it.")
        if word == ".undef":
            self._names.aliases.pop("".join(operands).lower(), None)
        elif word in (*IGNORED, ".list", ".nolist"):
            return
        elif word in _SEGMENTS:
            self.segment, self._reserves = _SEGMENTS[word], word != ".cseg"
            yield _Pending(self.segment.section)
        elif word in (".text", ".data", ".bss", ".section"):
            name = (operands[0] if word == ".section" and operands else word).lower()
            self.segment = CODE if name.startswith((".text", ".progmem")) else DATA
            self._reserves = False
            self._names.addresses.has_other_sections |= name not in (".text", ".bss")
            is_plain = name in (".text", ".data", ".bss") and word == ".section"
            yield _Pending(word, (name, *operands[1:]) if is_plain else operands)
        elif word in (".def", ".equ", ".set") and operands and all(map(_is_assignment, operands)):
            for name, _, value in (each.partition("=") for each in operands):
                yield from self._definition(word, name.strip(), value.strip())
        elif word in (".equ", ".set") and len(operands) == 2:
            yield from self._definition(".set", *operands)
        elif word == ".db":
            yield self._bytes(operands)
        elif word in OPERANDS:
            yield self._instruction(word, operands)
        elif word in _COMPUTED:
            word = ".skip" if word == ".byte" and self._reserves else word
            yield _Pending(word, tuple(map(self._value, operands)))
        elif word in self._symbols.macros:
            yield _Pending(word, tuple(map(self._argument, operands)))
        else:
            yield _Pending(
                word, tuple(self._respelt(o).replace(BACKSLASH, r"\\") for o in operands)
            )
        self._has_gnu_blocks |= self.expansion.is_left_to_gnu

    def _definition(self, word: str, name: str, text: str) -> Iterator[_Pending]:
        register = self._names.aliases.get(text.lower(), text)
        number = register_number(register)
        if word == ".def" and number is None:
            raise Refused(".def names a register, as in `.def sum = r16`.")
        if number is not None and (word == ".def" or not self._names.is_own(register)):
            self._names.aliases[name.lower()] = f"r{number}"
            yield _Pending(".set", (self._names.spelt(name), str(number)))
            return
        value = self._value(text)
        if isinstance(value, _Value) and name.isidentifier():
            self._names.define(name, value.tree, word == ".equ", self.expansion.is_left_to_gnu)
        yield _Pending(".set", (self._names.spelt(name), value))

    def _bytes(self, items: tuple[str, ...]) -> _Pending:
        """Among code, each .db is padded to a whole word."""
        values: list[str | _Value] = []
        for item in items:
            if re.fullmatch(r'(?:"[^"]*+"\s*+)++', item):
                joined = re.sub(r'"\s*+"', "", item[1:-1]).replace(BACKSLASH, "\\")
                values += map(hex, expressions.string_bytes(f'"{joined}"'))
            else:
                values.append(self._value(item))
        return _Pending(".byte", (*values, *["0"] * (len(values) % 2 * (self.segment is CODE))))

    def _instruction(self, word: str, operands: tuple[str, ...]) -> _Pending:
        new: list[str | _Value] = []
        for kind, text in zip((*OPERANDS[word], *"k" * len(operands)), operands, strict=False):
            is_pointer = word in _WITH_POINTER and (kind == "P" or word.endswith("pm"))
            if is_pointer and (offset := re.fullmatch(r"(?i)([YZ])\s*+\+\s*+(.+)", text)):
                value = self._value(offset[2])
                new.append(
                    replace(value, prefix=f"{offset[1]}+") if isinstance(value, _Value) else text
                )
            elif is_pointer and re.match(r"(?i)-?\s*+[XYZ]\b", text):
                new.append(text)
            elif kind in "dr" or word.endswith("pm"):
                new.append(self._register(word, text))
            else:
                new.append(self._value(text))
        if word in ("ld", "ldd", "st", "std") and len(new) == 2:
            pointer = new[word[0] == "l"]
            if isinstance(pointer, _Value) or "\\" not in pointer:
                word = word[:2] + "d" * bool(re.search(r"\+\s*+\S", operands[word[0] == "l"]))
        return _Pending(word, tuple(new))

    def _register(self, word: str, text: str) -> str | _Value:
        text = low_half(text, self._names.aliases) or text
        if text.lower() in self._names.aliases:
            # GNU's assembler would read these names as the registers that they start like.
            is_misread = re.match(r"(?i)r\d|[xyz][lh]?$", text)
            return self._names.aliases[text.lower()] if is_misread else self._names.spelt(text)
        if word in ("movw", "adiw", "sbiw") and text.upper() in POINTERS:
            return f"r{POINTERS[text.upper()]}"
        return text if register_number(text) is not None else self._value(text)

    def _argument(self, text: str) -> str | _Value:
        """For one of GNU's macros, which may use a name in any way."""
        text = low_half(text, self._names.aliases) or text
        if re.fullmatch(rf"{NAME}|-[XYZxyz]", text) and not self._names.is_defined(text):
            return self._respelt(text)
        if expressions.read(text) is None:
            return self._respelt(text)
        value = self._value(text)
        is_label = isinstance(value, _Value) and isinstance(value.tree, str)
        return self._respelt(text) if is_label else value

    def _value(self, text: str) -> str | _Value:
        if (tree := expressions.read(text.replace(BACKSLASH, "\\"))) is None:
            if "\\" not in text:  # GNU's assembler might find a meaning in it.
                raise Refused(MALFORMED)
            return self._respelt(text)
        may_repeat = self.expansion.may_repeat
        return _Value(self._names.bind(tree, self._here, may_repeat), may_repeat)

    def written(self, each: _Pending, segment: Segment) -> str:
        word = each.word
        try:
            operands = tuple(
                self._operand(word, one, segment, one is each.operands[-1])
                if isinstance(one, _Value)
                else one
                for one in each.operands
            )
        except Refused as error:
            return _refused(word, error)
        if word == ".set" and not operands[-1]:
            word, operands = "", ()
        return str(Statement(each.labels, word, operands))

    def _operand(self, word: str, value: _Value, segment: Segment, is_last: bool) -> str:
        addresses, is_target = self._names.addresses, word in JUMPS and is_last
        if word in (".if", ".elseif"):  # Atmel's conditions cannot look ahead.
            return addresses.operand(word, self._names.bind_for_condition(value.tree))
        tree = self._names.finish(value.tree, value.may_repeat)
        if isinstance(tree, int):
            if word in IMMEDIATE and is_last and -256 <= tree < 0:
                tree &= 0xFF
            # The assembler would drop the high bits of these in silence.
            end = self._flash_words if is_target else 2**16
            start = 0 if is_target or word in ("lds", "sts") else -256
            if word in OPERANDS and not start <= tree < end:
                raise Refused(f"{tree} is out of range for {word}. Check how it is computed.")
            if word == ".org" and tree < (first := addresses.start(segment)):
                raise Refused(f"This segment starts at {first:#x}. Remove the .org.")
        elif word == ".set" and not self._has_gnu_blocks:
            return ""  # Each use has been given the value itself.
        if word == ".org":
            return addresses.offset(tree, segment)
        if is_target:
            return addresses.target(tree)
        text = addresses.operand(word, tree)
        return value.prefix + (f"({text})" if value.prefix and not text.isalnum() else text)


def _refused(word: str, error: Refused) -> str:
    """An `.error`. A refused `.if` becomes `.if 1`, so that its `.endif` still has a partner."""
    return f"{word} 1 $ " * (word in (".if", ".elseif")) + str(
        refusal(Statement((), "", ()), error)
    )


def _names_pc(operands: tuple[str, ...]) -> bool:
    return any(re.search(r"(?i)\bpc\b", each) for each in operands if each[:1] != '"')


def _is_assignment(text: str) -> bool:
    return bool(re.match(r"[\w.\\()]++\s*+=(?!=)", text))
