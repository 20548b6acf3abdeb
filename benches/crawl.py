"""The PostgreSQL manual on loopback nginx: into a store with ontoscrape, and into a JSON file with Scrapy.

Needs Debian's nginx-light and postgresql-doc-15.
"""

import json
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from common import HERE, options, output, peer_python, seconds

NGINX = """daemon off; pid {scratch}/pid; error_log {scratch}/log; events {{}}
http {{ access_log off; default_type text/html;
  server {{ listen 127.0.0.1:{port}; root /usr/share/doc/postgresql-doc-15/html; }} }}"""
SPIDER = """import scrapy

class Manual(scrapy.Spider):
    name, start_urls = "manual", [{start!r}]
    custom_settings = {{"DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
                       "LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False}}

    def parse(self, response):
        for term in response.css('dt[id^="GUC-"]'):
            yield {{"name": term.css(".varname::text").get(), "type": term.css(".type::text").get(),
                   "summary": term.xpath("normalize-space(following-sibling::dd[1]/p[1])").get(), "page": response.url}}
        yield from response.follow_all(set(response.css("a::attr(href)").re(r"^[\\w.-]+\\.html")))
"""


def main() -> None:
    args = options(__doc__).parse_args()
    python = peer_python("scrapy", "scrapy")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = f"http://127.0.0.1:{port}/index.html"
    with tempfile.TemporaryDirectory() as scratch:
        settings, spider, items, store = (
            Path(scratch, name) for name in ("nginx.conf", "spider.py", "items.json", "kb")
        )
        settings.write_text(NGINX.format(scratch=scratch, port=port))
        spider.write_text(SPIDER.format(start=start))
        with subprocess.Popen(["nginx", "-c", settings]) as server:
            try:
                time.sleep(0.5)
                mapping = HERE.parent / "mappings/postgres.yaml"
                ours = seconds(args.runs, args.bin, "run", mapping, "--input", start, "--store", store, fresh=store)
                theirs = seconds(args.runs, python, "-m", "scrapy", "runspider", spider, "-O", items)
            finally:
                server.terminate()
        names = output(
            args.bin, "query", "SELECT ?name { [] pg:name ?name }", "--store", store, "--format", "csv"
        ).split()[1:]
        assert sorted(names) == sorted(item["name"] for item in json.loads(items.read_text()))
    version = output(python, "-m", "scrapy", "version").strip()
    print(f"{len(names)} parameters: ontoscrape {ours:.2f} s, {version} {theirs:.2f} s, {theirs / ours:.1f}x ours")


if __name__ == "__main__":
    main()
