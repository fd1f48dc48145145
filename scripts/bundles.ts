import type { InlineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export const commandLineConfig: InlineConfig = {
  configFile: false,
  logLevel: "warn",
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: "node20",
    outDir: "pkg/cli",
    rolldownOptions: { input: ["www/cli/main.ts", "www/cli/worker.ts"] },
  },
};

export const pageConfig: InlineConfig = {
  configFile: false,
  logLevel: "warn",
  publicDir: "www/public",
  base: "./",
  worker: { format: "es" },
  build: { outDir: "dist", emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
  plugins: [
    // A new version takes over only once all tabs of the old one have closed, so none mixes files.
    // Z3 is left out, because the page keeps it itself.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,woff2,svg}"],
        maximumFileSizeToCacheInBytes: 64 << 20,
        inlineWorkboxRuntime: true,
        clientsClaim: true,
        navigateFallback: null,
        ignoreURLParametersMatching: [/./],
      },
    }),
  ],
};
