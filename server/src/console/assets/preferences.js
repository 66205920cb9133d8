// The reader's theme and time zone. This runs before the page is drawn.
"use strict";

{
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  // The server writes every time, so it is told the zone. A page that it made without knowing is fetched again, once.
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cookie = `guildhall_zone=${zone}`;
  const isTold = () => document.cookie.split("; ").includes(cookie);
  if (zone && !isTold()) {
    document.cookie = `${cookie}; Path=/; Max-Age=31536000; SameSite=Lax`;
    if (isTold() && zone !== root.dataset.zone) location.reload();
  }

  addEventListener("click", (event) => {
    if (!event.target.matches("[data-theme-switch]")) return;
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  });
}
