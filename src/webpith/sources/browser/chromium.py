"""Finding and starting the browser. Calls that overlap or follow closely share one."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from ...config.load import Config
from ...config.paths import expand
from ...errors import Kind, WebpithError
from ...runtime import Runtime

if TYPE_CHECKING:
    from playwright.async_api import Browser

_PAGES_AT_ONCE = 3
_IDLE_SECONDS = 30
_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "brave-browser",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_APPS = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")
_WITHHELD = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|_PROXY)$", re.IGNORECASE)
_FLAGS = [
    # Each page is given a gate as its proxy. What the browser sends on its own account goes nowhere.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would not pass the proxy. Chrome and its headless shell spell this switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    # Autofill would describe each form to Google through the page's proxy. This replaces Playwright's list.
    "--disable-features=AutofillServerCommunication,OptimizationHints,NetworkTimeServiceQuerying,Translate,"
    "MediaRouter,PreconnectToSearch,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,"
    "DestroyProfileOnBrowserClose,AvoidCorsURLLoaderRestartOnRedirect",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
]


def find_chromium(config: Config) -> str | None:
    """The program that `browser.path` names, else the first one installed."""
    env = config.env
    if given := config.settings.browser.path:
        candidates = [given, str(expand(given))]
    else:
        folders = filter(None, map(env.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
        candidates = [*_NAMES, *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)]
        candidates += [os.path.join(folder, app) for folder in folders for app in _WINDOWS_APPS]
    return next(filter(None, (shutil.which(name, path=env.get("PATH")) for name in candidates)), None)


def _sandboxed(config: Config) -> bool:
    """Chromium cannot sandbox itself when it runs as root."""
    wanted = str(config.value("browserSandbox", "WEBPITH_BROWSER_SANDBOX")).lower() not in ("0", "false")
    return wanted and (sys.platform != "linux" or os.geteuid() != 0)


def _not_started(config: Config, path: str | None, said: str) -> WebpithError:
    if path is None:
        message = "No Chromium was found. Install Chrome or Chromium, or run: playwright install chromium"
    elif "sandbox" in said.lower() and _sandboxed(config):
        message = (
            "Chromium could not start its sandbox. Install the system's (chromium-sandbox on Debian) or, "
            "inside a container, set WEBPITH_BROWSER_SANDBOX=0."
        )
    else:
        message = f"{path} did not start ({said.splitlines()[0][:160]}). Name a Chromium with browser.path."
    return WebpithError(message, Kind.UNSUPPORTED)


class _Running:
    """One browser, owned by a task of its own so that a cancelled caller cannot leave it half started."""

    def __init__(self, config: Config) -> None:
        self.started: asyncio.Future[Browser | WebpithError] = asyncio.get_running_loop().create_future()
        self.stop = asyncio.Event()
        self.task = asyncio.create_task(self._run(config))

    async def end(self) -> None:
        self.stop.set()
        await asyncio.wait([self.task])

    async def _run(self, config: Config) -> None:
        from playwright.async_api import async_playwright

        path = find_chromium(config)
        try:
            if config.settings.browser.path and not path:
                raise WebpithError(
                    f"browser.path names no program: {config.settings.browser.path}", Kind.CONFIG
                )
            async with async_playwright() as driver:
                browser = await driver.chromium.launch(
                    executable_path=path,
                    args=_FLAGS,
                    chromium_sandbox=_sandboxed(config),
                    env={name: value for name, value in config.env.items() if not _WITHHELD.search(name)},
                    timeout=20_000,
                )
                browser.on("disconnected", lambda _: self.stop.set())
                self.started.set_result(browser)
                await self.stop.wait()
                await browser.close()
        except Exception as error:  # Playwright reports a lost driver as a bare Exception.
            if not self.started.done():
                own = (
                    error
                    if isinstance(error, WebpithError)
                    else _not_started(config, path, str(error) or "?")
                )
                self.started.set_result(own)
        finally:
            self.stop.set()


class _Browsers:
    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(_PAGES_AT_ONCE)
        self.running: _Running | None = None
        self.users = 0
        self.idling: asyncio.TimerHandle | None = None


@asynccontextmanager
async def borrow_browser(rt: Runtime) -> AsyncIterator["Browser"]:
    """After a failure or a cancellation, a browser that nobody else uses is ended at once."""
    shared = rt.shared(_Browsers)
    async with shared.turns:
        if shared.idling:
            shared.idling.cancel()
        if shared.running is None or shared.running.stop.is_set():
            shared.running = _Running(rt.config)
            rt.on_close(shared.running.end)
        running = shared.running
        shared.users += 1
        healthy = False
        try:
            if isinstance(browser := await asyncio.shield(running.started), WebpithError):
                raise browser
            yield browser
            healthy = True
        finally:
            shared.users -= 1
            if not shared.users and healthy:
                shared.idling = asyncio.get_running_loop().call_later(_IDLE_SECONDS, running.stop.set)
            elif not shared.users:
                await running.end()
