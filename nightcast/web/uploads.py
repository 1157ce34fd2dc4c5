"""Takes in files, runs a worker process for each step, and clears them away. Lives on the event loop."""

import asyncio
import re
import secrets
import shutil
import sys
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import anyio
from fastapi import HTTPException

from nightcast.web import limits
from nightcast.web.upload_folder import Upload, UploadFolder

_ID = re.compile(r"[0-9a-f]{32}")


class Uploads:
    def __init__(self, home: Path) -> None:
        self._root = home / "uploads"
        self._arriving: set[str] = set()
        self._working: dict[str, asyncio.Task[None]] = {}

    def folder(self, upload_id: str) -> UploadFolder:
        folder = UploadFolder(self._root / upload_id)
        if not (_ID.fullmatch(upload_id) and folder.state.exists()):
            raise HTTPException(404, "This upload is gone: files are kept for a day. Upload it again.")
        return folder

    def get(self, upload_id: str) -> Upload:
        upload = self.folder(upload_id).read()
        if upload.is_working and upload_id not in self._working:
            upload.error = "The work was cut short, perhaps by a restart or a lack of memory. Try again."
        return upload

    async def receive(self, name: str, content: AsyncIterator[bytes]) -> Upload:
        self._check_room()
        upload = Upload(id=secrets.token_hex(16), name=_file_name(name))
        folder = UploadFolder(self._root / upload.id)
        self._arriving.add(upload.id)
        try:
            folder.source(upload.name).parent.mkdir(parents=True)
            async with await anyio.open_file(folder.source(upload.name), "wb") as file:
                async for chunk in content:
                    await file.write(chunk)
        except BaseException:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise
        finally:
            self._arriving.discard(upload.id)
        self._start(folder, upload)
        self.tidy()
        return upload

    async def restart(self, upload: Upload) -> Upload:
        """Run the stage that `upload` names, dropping what an earlier run made."""
        if self.get(upload.id).is_working:
            raise HTTPException(409, "This upload is being worked on. Wait for it to finish.")
        folder = self.folder(upload.id)
        self._check_room(apart_from=upload.id)
        for result in (folder.forecast, folder.report, folder.previews):
            result.unlink(missing_ok=True)
        self._start(folder, upload)
        return upload

    async def delete(self, upload_id: str) -> None:
        folder = self.folder(upload_id)
        await self._stop(upload_id)
        shutil.rmtree(folder.path, ignore_errors=True)

    async def close(self) -> None:
        for upload_id in list(self._working):
            await self._stop(upload_id)

    def tidy(self) -> None:
        """Keep the newest uploads, for a day after they were last worked on."""
        ages = sorted((time.time() - path.stat().st_mtime, path) for path in self._root.glob("*/"))
        for rank, (age, path) in enumerate(ages):
            is_due = rank >= limits.UPLOADS_KEPT or age > limits.UPLOAD_KEPT_SECONDS
            if is_due and _ID.fullmatch(path.name) and path.name not in {*self._arriving, *self._working}:
                shutil.rmtree(path, ignore_errors=True)

    def _check_room(self, apart_from: str | None = None) -> None:
        # A worker that has written its result is only exiting, and holds no place.
        working = sum(self.get(each).is_working for each in self._working if each != apart_from)
        if working + len(self._arriving) >= limits.UPLOADS_AT_ONCE:
            raise limits.busy("uploads")

    def _start(self, folder: UploadFolder, upload: Upload) -> None:
        folder.write(upload)
        task = self._working[upload.id] = asyncio.create_task(_run_worker(folder))
        task.add_done_callback(lambda _: self._forget(upload.id, task))

    def _forget(self, upload_id: str, task: asyncio.Task[None]) -> None:
        if self._working.get(upload_id) is task:
            del self._working[upload_id]

    async def _stop(self, upload_id: str) -> None:
        if task := self._working.pop(upload_id, None):
            task.cancel()
            await asyncio.wait([task])


async def _run_worker(folder: UploadFolder) -> None:
    # -P keeps a `storage` or `tasks` folder in the user's directory from shadowing ours.
    command = [
        "nice",
        "-n",
        "19",
        sys.executable,
        "-P",
        "-m",
        "nightcast.web.upload_worker",
        str(folder.path),
    ]
    # Its own group, so that Ctrl+C reaches only the server. In its own session Linux would ignore `nice`.
    process = await asyncio.create_subprocess_exec(*command, process_group=0)
    try:
        await asyncio.wait_for(process.wait(), limits.WORK_SECONDS)
    except TimeoutError:
        error = f"Stopped after {limits.WORK_SECONDS // 60} minutes. Use `nightcast forecast` for this file."
        folder.write(folder.read().model_copy(update={"error": error}))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _file_name(name: str) -> str:
    """The last part of a name, with nothing that a file system or a glob would read as more than text."""
    plain = re.sub(r'[\x00-\x1f<>:"|?*\[\]]', "_", re.split(r"[/\\]", name)[-1])
    return plain[-60:].lstrip(". ") or "upload.csv"
