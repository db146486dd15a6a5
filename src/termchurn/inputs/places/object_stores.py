"""Object stores, through fsspec. Each finds its own credentials, and termchurn never sees them."""

import contextlib
import re
from collections.abc import Generator, Iterator
from typing import Any

import fsspec

from termchurn.errors import InputError
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import public_name
from termchurn.inputs.places.remote import Changed

_GOOGLE = "gcsfs", "Check GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`."
# Each protocol's package, and where its credentials come from.
_SERVICES = {
    "s3": ("s3fs", "Check AWS_ACCESS_KEY_ID or AWS_PROFILE. For a public bucket, set FSSPEC_S3_ANON=true."),
    "gs": _GOOGLE,
    "gcs": _GOOGLE,
    "hf": ("huggingface_hub", "Check HF_TOKEN, or run `hf auth login`."),
}
_VERSION_KEYS = ("ETag", "generation", "blob_id", "xet_hash")
# A read starts small, as it may be for a header, and grows while it goes on.
_LEAST_BYTES, _MOST_BYTES = 1 << 18, 1 << 23


class ObjectStore:
    """The store of one URL."""

    def __init__(self, url: str) -> None:
        self._stream: Any = None
        self._protocol = url.partition("://")[0].lower()
        if self._protocol not in _SERVICES:
            raise InputError(
                f"Cannot read {public_name(url)!r}. Give a path, or an s3://, gs://, hf:// or https:// address."
            )
        package, self.credentials = _SERVICES[self._protocol]
        if public_name(url) != url:
            raise InputError(f"Cannot read {public_name(url)!r} with a login in its address. {self.credentials}")
        try:
            fsspec.get_filesystem_class(self._protocol)
        except ImportError:
            raise InputError(
                f"Reading {self._protocol}:// needs a package. Install it: pip install {package}"
            ) from None

    @contextlib.contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            yield fsspec.filesystem(self._protocol)
        except Exception as problem:
            kind = type(problem).__name__
            if "FileExpired" in kind:
                raise Changed from None
            if re.search("Credential|Profile|Token|GatedRepo", kind):
                raise PermissionError(problem) from None
            if "ParamValidation" in kind:
                raise Fault("the address is not valid. Check its bucket's name.") from None
            raise

    def files(self, url: str) -> tuple[str, list[InputFile]]:
        path = root = url.partition("://")[2].rstrip("/")
        with self._connected() as store:
            # A process that runs again must see what has changed since.
            store.invalidate_cache()
            if re.search(r"[*?[]", path) and not store.isfile(path):
                root = re.split(r"[*?[]", path)[0].rpartition("/")[0]
                matches = list(store.glob(path, detail=True).values())
                folders = (
                    [] if path.endswith("**") else [info["name"] for info in matches if info["type"] == "directory"]
                )
            else:
                matches = [store.info(path)]
                folders = [path] * (matches[0]["type"] != "file")
            found = matches + [info for folder in folders for info in store.find(folder, detail=True).values()]
        if not matches:
            raise FileNotFoundError
        files = [self._file(info) for info in found if info["type"] == "file" and not info["name"].endswith("/")]
        return f"{self._protocol}://{root}", files

    def _file(self, info: dict[str, Any]) -> InputFile:
        url = f"{self._protocol}://{info['name']}"
        return InputFile(url, url, "", info["size"], _version(info))

    def can_seek(self, file: InputFile) -> bool:
        return True

    def chunks(self, file: InputFile, start: int, wanted: int) -> Generator[bytes, None, None]:
        with self._connected() as store:
            # Opening costs a request, so the object stays open from one part of it to the next.
            if not self._stream:
                stream = store.open(file.path, cache_type="none")
                if _version(stream.details) != file.version:
                    store.invalidate_cache()
                    raise Changed
                self._stream = stream
            self._stream.seek(start)
            size = max(_LEAST_BYTES, min(wanted, _MOST_BYTES))
            while chunk := self._stream.read(size):
                yield chunk
                size = min(2 * size, _MOST_BYTES)


def _version(info: dict[str, Any]) -> str | None:
    return next((f"{info[key]} {info['size']}".replace('"', "") for key in _VERSION_KEYS if info.get(key)), None)
