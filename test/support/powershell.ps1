# Reports how PowerShell parses and runs each command in the JSON on standard input.
using namespace System.Management.Automation.Language
$request = [Console]::In.ReadToEnd() | ConvertFrom-Json

$aliases = @{}
Get-Alias | ForEach-Object { $aliases[$_.Name] = $_.Definition }
$parameters = @{}
foreach ($name in $request.cmdlets) {
	$parameters[$name] = @((Get-Command $name).Parameters.Values | ForEach-Object {
		@{ names = @($_.Name) + $_.Aliases; isSwitch = $_.SwitchParameter }
	})
}
# Outside Windows, PowerShell leaves these names to the system's programs.
$windows = @{ ls = 'Get-ChildItem'; cat = 'Get-Content'; sort = 'Sort-Object'; ps = 'Get-Process'; write = 'Write-Output' }
foreach ($name in $windows.Keys) { Set-Alias $name $windows[$name] }

function Get-Words($node) {
	if ($node -is [ArrayLiteralAst]) { $node.Elements | ForEach-Object { Get-Words $_ } }
	elseif ($node -is [StringConstantExpressionAst]) { $node.Value }
	elseif ($node -isnot [ScriptBlockExpressionAst]) { $node.Extent.Text }
}

$start = Get-Location
$results = foreach ($text in $request.commands) {
	$errors = $null
	$tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
	$commands = @($tree.FindAll({ $args[0] -is [CommandAst] }, $true) | ForEach-Object {
		, @($_.CommandElements | ForEach-Object { Get-Words $_ })
	})
	$nodes = @($tree.FindAll({ $true }, $true) | ForEach-Object {
		if ($_ -is [VariableExpressionAst]) { $_.Extent.Text.ToLower() }
		elseif ($_ -is [FileRedirectionAst]) { '>' + $_.Location.Extent.Text.ToLower() }
		else { $_.GetType().Name }
	})
	# Legacy is how version 5.1 passes arguments to programs.
	$outputs = foreach ($PSNativeCommandArgumentPassing in 'Legacy', 'Standard') {
		Set-Location $start
		try { & ([scriptblock]::Create($text)) *>&1 | Out-String -Width 500 } catch { "$_" }
	}
	@{ isValid = $errors.Count -eq 0; commands = $commands; nodes = $nodes; outputs = @($outputs) }
}
@{ aliases = $aliases; parameters = $parameters; results = @($results) } | ConvertTo-Json -Depth 6 -Compress
