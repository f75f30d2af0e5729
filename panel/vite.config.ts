import { defineConfig } from 'vite'

export default defineConfig({
  root: import.meta.dirname,
  build: {
    outDir: '../dist/panel',
    emptyOutDir: true,
    // The content policy allows no `data:` address.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // One style sheet is small, and keeps the order of rules the same whichever page opens first.
    cssCodeSplit: false,
    // Libraries mark modules with "use client", which means nothing where no server renders them.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
})
