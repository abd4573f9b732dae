"""TypeScript and JavaScript: a module's exports, and the tests of `test`, `it` and `describe`."""

from surfex.scan.treesitter.scanner import TreeSitterScanner
from surfex.scan.treesitter.typescript.modules import Modules


class TypeScriptScanner(TreeSitterScanner):
    namespace = Modules
