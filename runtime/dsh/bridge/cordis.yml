# The root of the plugin tree. main.ts fills it from DeepSeek Harness's base bundle and worker.patch.yml.
[]
