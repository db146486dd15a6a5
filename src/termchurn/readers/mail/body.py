"""The text that a mail reader shows in line, and a reason for each other part of the message."""

import email.errors
import re
from email.message import Message
from typing import cast

from termchurn.inputs.decoding import declared_encoding
from termchurn.inputs.faults import Fault, quoted, undecodable
from termchurn.readers.contract import LeftOut
from termchurn.readers.mail.mime import broken_structure
from termchurn.readers.visible_text import visible_blocks

_TEXTS = ("text/plain", "text/html", "text/markdown")
_MESSAGES = ("message/rfc822", "message/global", "message/news")
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pgp|pkcs7)-signature")
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(?:x-)?pkcs7-mime")
# From before MIME: what PGP and uuencode write into the text itself.
_ARMOR = re.compile(
    r"^(?:-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash: .*\n)*"
    r"|-----BEGIN PGP (?P<pgp>[A-Z ]+)-----$(?s:.*?)(?:^-----END PGP .*|\Z)"
    r"|(?P<uuencoded>begin [0-7]{3} ).+\n(?:[ -`]*+\n)++end$)",
    re.MULTILINE,
)
# RFC 3676: the mailer added a space wherever it wrapped a line, even inside a word.
_SOFT_LINE_END = re.compile("(?m)(?<!^--) \n>*")


class Body:
    """Each part of the message adds to `texts` or to `left_out`, unless it is a signature or an alternative form.

    `encoding` is that of parts that declare none. If the file `is_transcoded`, its own bytes are UTF-8 by now.
    """

    def __init__(self, message: Message, encoding: str, is_transcoded: bool = False) -> None:
        self.texts: list[str] = []
        self.left_out: list[LeftOut] = []
        self._encoding, self._is_transcoded = encoding, is_transcoded
        try:
            self._add(message)
        except (ValueError, LookupError, TypeError) as problem:
            raise broken_structure(problem) from None

    def _add(self, part: Message) -> None:
        kind = part.get_content_type()
        if _ENCRYPTED.fullmatch(kind):
            self._leave_out("the text is encrypted, or packed with its signature. Save the message decrypted.")
        elif part.get_content_disposition() == "attachment":
            self._leave_out_file(part)
        elif kind in _TEXTS:
            self._add_text(part)
        elif kind in _MESSAGES and not _is_transfer_encoded(part):
            self._add(_inner(part)[0])
        elif kind == "multipart/alternative":
            self._add_one_form(_inner(part))
        elif kind.startswith("multipart/"):
            self._add_each(_inner(part), has_resources=kind == "multipart/related")
        else:
            self._leave_out_file(part)

    def _add_each(self, parts: list[Message], has_resources: bool) -> None:
        """A picture may divide the text, or a list add a footer. After some text, a named part is a file."""
        before = len(self.texts)
        for part in parts:
            is_file = has_resources or (part.get_filename() and part.get_content_type() not in _MESSAGES)
            if is_file and len(self.texts) > before:
                self._leave_out_file(part)
            else:
                self._add(part)

    def _add_one_form(self, forms: list[Message]) -> None:
        """Add the plain form, or else the first with text. Attachments of the other forms are listed as left out."""
        before = len(self.texts)
        for form in sorted(forms, key=lambda form: form.get_content_type() != "text/plain"):
            if len(self.texts) == before:
                self._add(form)
                continue
            for part in form.walk():
                if not part.is_multipart() and (part.get_content_maintype() != "text" or part.get_filename()):
                    self._leave_out_file(part)

    def _add_text(self, part: Message) -> None:
        text = self._decoded(part).replace("\r\n", "\n")
        if part.get_content_subtype() == "html":
            self.texts += visible_blocks(text)
            return
        text = _ARMOR.sub(self._without_armor, text) if "-----BEGIN" in text or "\nend" in text else text
        if str(part.get_param("delsp")).lower() == "yes":
            text = _SOFT_LINE_END.sub("", text)
        if text.strip():
            self.texts.append(text)

    def _without_armor(self, armor: re.Match[str]) -> str:
        if armor["pgp"] == "MESSAGE":
            self._leave_out("the text is encrypted. Save the message decrypted.")
        elif armor["uuencoded"]:
            self._leave_out("an attachment (uuencoded) is not read.")
        return "\n"

    def _decoded(self, part: Message) -> str:
        """Bad bytes are a fault in the first text. In later parts, such as a footer, they are replaced."""
        data, is_main = cast(bytes, part.get_payload(decode=True)), not self.texts
        if any(isinstance(defect, email.errors.InvalidBase64LengthDefect) for defect in part.defects):
            raise Fault("this message's Base64 is cut short or damaged. Export it again.")
        if self._is_transcoded and not _is_transfer_encoded(part):
            return data.decode(errors="replace")
        label = part.get_content_charset("us-ascii")
        # Mailers that say ASCII, or nothing, send whatever their machine uses.
        is_declared = label not in ("us-ascii", "unknown-8bit", "")
        declared = declared_encoding(label) if is_declared else None
        if is_main and is_declared and not declared and not data.isascii():
            raise Fault(f"this message is in the unknown character set {quoted(label)}. Correct its Content-Type.")
        encoding = declared or self._encoding
        try:
            return data.decode(encoding, "strict" if is_main and not declared else "replace")
        except UnicodeError:
            raise Fault(undecodable(encoding, "this message")) from None

    def _leave_out_file(self, part: Message) -> None:
        if not _SIGNATURE.fullmatch(kind := part.get_content_type()):
            self._leave_out(f"an attachment ({kind[:100]}) is not read.")

    def _leave_out(self, reason: str) -> None:
        self.left_out.append(LeftOut(f"in this message, {reason}"))


def _inner(part: Message) -> list[Message]:
    if not part.is_multipart():
        raise broken_structure("its parts cannot be told apart, as their boundary is missing")
    return cast(list[Message], part.get_payload())


def _is_transfer_encoded(part: Message) -> bool:
    return part.get("content-transfer-encoding", "").strip().lower() in ("base64", "quoted-printable")
