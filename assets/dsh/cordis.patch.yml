# DeepSeek Harness applies this to a profile that has the package as a plugin.
- insert:
    - id: mcp-deskhand-desktop
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        # The name is part of each tool's name there, so prompts written for dsh-computer-use-win still fit.
        serverName: wincu
        transport: stdio
        command: !!js process.execPath
        args:
          # baseUrl is the profile's folder, not this file's.
          - !!js process.getBuiltinModule('node:module').createRequire(baseUrl).resolve('deskhand/assets/dsh/server.mjs')
        env:
          # The harness's desktop application runs on Electron.
          ELECTRON_RUN_AS_NODE: '1'
        # Longer than the longest wait_for.
        toolCallTimeoutMs: 65000
        failOnStartupError: false
