// The everyday queries in the core of azure-cli 2.45, with `/` between their words. Those that print a key, a password or
// an app's settings are left out.

/** The groups that have both `list` and `show`. */
export const LISTED_GROUPS = `
	account account/lock account/management-group acr acr/agentpool acr/manifest acr/manifest/metadata
	acr/replication acr/repository acr/scope-map ad/app ad/group ad/sp ad/user advisor/configuration aks aks/nodepool
	aks/nodepool/snapshot aks/snapshot apim apim/api apim/deletedservice apim/product appconfig appconfig/replica
	appservice/ase appservice/plan cloud cognitiveservices/account cognitiveservices/account/commitment-plan
	cognitiveservices/account/deployment consumption/budget container cosmosdb cosmosdb/locations
	cosmosdb/mongodb/collection cosmosdb/mongodb/database cosmosdb/mongodb/role/definition cosmosdb/service
	cosmosdb/sql/container cosmosdb/sql/database cosmosdb/sql/role/assignment cosmosdb/sql/role/definition
	cosmosdb/sql/stored-procedure cosmosdb/sql/trigger cosmosdb/sql/user-defined-function cosmosdb/table deployment
	deployment/group deployment/mg deployment/operation deployment/operation/group deployment/operation/mg
	deployment/operation/sub deployment/operation/tenant deployment/sub deployment/tenant disk eventgrid/domain
	eventgrid/domain/topic eventgrid/system-topic eventgrid/topic eventgrid/topic-type eventhubs/cluster
	eventhubs/eventhub eventhubs/eventhub/authorization-rule eventhubs/eventhub/consumer-group eventhubs/namespace
	eventhubs/namespace/application-group eventhubs/namespace/authorization-rule eventhubs/namespace/schema-registry
	extension feature feature/registration functionapp functionapp/config/ssl functionapp/log/deployment
	functionapp/plan group group/deployment group/deployment/operation group/lock identity image image/builder
	keyvault keyvault/certificate keyvault/certificate/issuer keyvault/key lock monitor/action-group
	monitor/activity-log/alert monitor/autoscale monitor/diagnostic-settings monitor/diagnostic-settings/categories
	monitor/diagnostic-settings/subscription monitor/log-analytics/cluster monitor/log-analytics/query-pack
	monitor/log-analytics/query-pack/query monitor/log-analytics/workspace
	monitor/log-analytics/workspace/data-export monitor/log-analytics/workspace/saved-search
	monitor/log-analytics/workspace/table monitor/log-profiles monitor/metrics/alert mysql/db mysql/flexible-server
	mysql/flexible-server/ad-admin mysql/flexible-server/backup mysql/flexible-server/db
	mysql/flexible-server/firewall-rule mysql/flexible-server/identity mysql/flexible-server/parameter mysql/server
	network/application-gateway network/application-gateway/listener network/asg network/dns/record-set/cname
	network/dns/zone network/lb network/lb/address-pool network/lb/frontend-ip network/lb/inbound-nat-pool
	network/lb/inbound-nat-rule network/lb/outbound-rule network/lb/probe network/lb/rule network/local-gateway
	network/nat/gateway network/nic network/nic/ip-config network/nsg network/nsg/rule network/private-dns/link/vnet
	network/private-dns/record-set/cname network/private-dns/zone network/private-endpoint
	network/private-endpoint/dns-zone-group network/public-ip network/public-ip/prefix network/route-table
	network/route-table/route network/traffic-manager/endpoint network/vnet network/vnet-gateway network/vnet/peering
	network/vnet/subnet network/vrouter network/vrouter/peering policy/assignment policy/attestation
	policy/definition policy/exemption policy/metadata policy/remediation policy/set-definition postgres/db
	postgres/flexible-server postgres/flexible-server/ad-admin postgres/flexible-server/backup
	postgres/flexible-server/db postgres/flexible-server/firewall-rule postgres/flexible-server/identity
	postgres/flexible-server/migration postgres/flexible-server/parameter postgres/server postgres/server/ad-admin
	postgres/server/configuration postgres/server/firewall-rule postgres/server/vnet-rule provider provider/operation
	redis redis/firewall-rules redis/server-link resource resource/link resource/lock servicebus/namespace
	servicebus/namespace/authorization-rule servicebus/queue servicebus/queue/authorization-rule servicebus/topic
	servicebus/topic/authorization-rule servicebus/topic/subscription servicebus/topic/subscription/rule sig
	sig/gallery-application sig/gallery-application/version sig/image-definition sig/image-version snapshot sql/db
	sql/elastic-pool sql/failover-group sql/server staticwebapp staticwebapp/environment staticwebapp/hostname
	storage/account storage/account/encryption-scope storage/account/or-policy storage/account/or-policy/rule
	storage/blob storage/container storage/container-rm storage/container/policy storage/directory storage/file
	storage/fs storage/fs/directory storage/fs/file storage/queue/policy storage/share storage/share-rm
	storage/share/policy storage/table/policy vm vm/availability-set vm/extension vm/extension/image vm/host
	vm/host/group vm/image vm/nic vm/run-command vmss vmss/extension vmss/extension/image vmss/nic vmss/run-command
	webapp webapp/config/ssl`;

export const OTHER_QUERIES = `
	account/list-locations acr/config/authentication-as-arm/show acr/config/content-trust/show
	acr/config/retention/show acr/config/soft-delete/show acr/encryption/show acr/identity/show
	acr/manifest/list-deleted acr/manifest/list-deleted-tags acr/manifest/list-metadata acr/manifest/list-referrers
	acr/manifest/show-metadata acr/network-rule/list acr/repository/list-deleted acr/repository/show-manifests
	acr/repository/show-tags acr/show-endpoints acr/show-usage acr/task/identity/show acr/task/list
	acr/task/list-runs acr/task/logs acr/task/timer/list ad/app/owner/list ad/app/permission/list
	ad/app/permission/list-grants ad/group/get-member-groups ad/group/member/list ad/group/owner/list
	ad/signed-in-user/list-owned-objects ad/signed-in-user/show ad/sp/owner/list ad/user/get-member-groups
	aks/get-upgrades aks/get-versions aks/nodepool/get-upgrades appconfig/identity/show
	appconfig/list-deleted appconfig/show-deleted appservice/ase/list-addresses appservice/ase/list-plans
	appservice/domain/show-terms appservice/list-locations appservice/vnet-integration/list cloud/list-profiles
	cognitiveservices/account/identity/show cognitiveservices/account/list-deleted
	cognitiveservices/account/list-kinds cognitiveservices/account/list-models cognitiveservices/account/list-skus
	cognitiveservices/account/list-usage cognitiveservices/account/network-rule/list
	cognitiveservices/account/show-deleted cognitiveservices/commitment-tier/list cognitiveservices/list
	consumption/marketplace/list consumption/pricesheet/show consumption/reservation/detail/list
	consumption/reservation/summary/list consumption/usage/list container/logs cosmosdb/identity/show
	cosmosdb/mongodb/collection/exists cosmosdb/mongodb/collection/throughput/show cosmosdb/mongodb/database/exists
	cosmosdb/mongodb/database/throughput/show cosmosdb/mongodb/role/definition/exists cosmosdb/network-rule/list
	cosmosdb/sql/container/exists cosmosdb/sql/container/throughput/show cosmosdb/sql/database/exists
	cosmosdb/sql/database/throughput/show cosmosdb/sql/role/assignment/exists cosmosdb/sql/role/definition/exists
	cosmosdb/table/exists cosmosdb/table/throughput/show eventgrid/extension-topic/show
	eventgrid/topic-type/list-event-types eventhubs/cluster/namespace/list eventhubs/namespace/exists
	eventhubs/namespace/network-rule/list extension/list-available extension/list-versions
	functionapp/config/access-restriction/show functionapp/config/hostname/list functionapp/config/show
	functionapp/cors/show functionapp/deployment/slot/list functionapp/function/list functionapp/identity/show
	functionapp/list-consumption-locations functionapp/list-runtimes functionapp/vnet-integration/list group/exists
	identity/list-operations identity/list-resources image/builder/identity/show image/builder/show-runs
	image/builder/validator/show keyvault/certificate/contact/list keyvault/certificate/issuer/admin/list
	keyvault/certificate/list-deleted keyvault/certificate/list-versions keyvault/certificate/pending/show
	keyvault/certificate/show-deleted keyvault/key/list-deleted keyvault/key/list-versions keyvault/key/show-deleted
	keyvault/list-deleted keyvault/network-rule/list keyvault/secret/list keyvault/secret/list-deleted
	keyvault/secret/list-versions keyvault/show-deleted monitor/activity-log/list
	monitor/activity-log/list-categories monitor/autoscale/show-predictive-metric
	monitor/log-analytics/workspace/list-deleted-workspaces monitor/log-analytics/workspace/list-management-groups
	monitor/log-analytics/workspace/list-usages monitor/log-analytics/workspace/pack/list monitor/metrics/list
	monitor/metrics/list-definitions monitor/metrics/list-namespaces mysql/flexible-server/list-skus
	mysql/flexible-server/replica/list mysql/flexible-server/server-logs/list mysql/server-logs/list
	mysql/server/list-skus network/application-gateway/show-backend-health network/dns/list-references
	network/dns/record-set/list network/lb/address-pool/address/list network/lb/address-pool/tunnel-interface/list
	network/lb/list-mapping network/lb/list-nic network/list-service-aliases network/list-service-tags
	network/list-usages network/nic/list-effective-nsg network/nic/show-effective-route-table
	network/private-dns/record-set/list network/private-endpoint/asg/list network/private-endpoint/ip-config/list
	network/private-endpoint/list-types network/traffic-manager/endpoint/show-geographic-hierarchy
	network/vnet-gateway/list-advertised-routes network/vnet-gateway/list-bgp-peer-status
	network/vnet-gateway/list-learned-routes network/vnet-gateway/show-supported-devices
	network/vnet/list-available-ips network/vnet/list-endpoint-services
	network/vnet/subnet/list-available-delegations network/vnet/subnet/list-available-ips network/watcher/list
	policy/assignment/identity/show policy/event/list policy/remediation/deployment/list policy/state/list
	postgres/flexible-server/list-skus postgres/flexible-server/replica/list postgres/server-logs/list
	postgres/server/list-skus postgres/server/replica/list provider/permission/list redis/identity/show
	redis/patch-schedule/show role/assignment/list role/assignment/list-changelogs role/definition/list
	servicebus/migration/show servicebus/namespace/exists servicebus/namespace/network-rule/list sql/db/list-deleted
	sql/db/list-editions sql/db/list-usages sql/elastic-pool/list-dbs sql/elastic-pool/list-editions
	sql/elastic-pool/op/list sql/list-usages sql/server/list-usages sql/show-usage staticwebapp/backends/show
	staticwebapp/enterprise-edge/show staticwebapp/functions/show staticwebapp/identity/show staticwebapp/users/list
	storage/account/blob-inventory-policy/show storage/account/blob-service-properties/show
	storage/account/file-service-properties/show storage/account/management-policy/show
	storage/account/network-rule/list storage/account/show-usage storage/blob/exists storage/blob/metadata/show
	storage/blob/service-properties/delete-policy/show storage/blob/service-properties/show
	storage/container-rm/exists storage/container/exists storage/container/immutability-policy/show
	storage/container/legal-hold/show storage/container/metadata/show storage/container/show-permission
	storage/cors/list storage/directory/exists storage/directory/metadata/show storage/entity/show
	storage/file/exists storage/file/metadata/show storage/fs/access/show storage/fs/directory/exists
	storage/fs/directory/metadata/show storage/fs/exists storage/fs/file/exists storage/fs/file/metadata/show
	storage/fs/list-deleted-path storage/fs/metadata/show storage/fs/service-properties/show storage/logging/show
	storage/metrics/show storage/queue/exists storage/queue/list storage/queue/metadata/show storage/share-rm/exists
	storage/share/exists storage/share/list-handle storage/share/metadata/show storage/table/exists
	storage/table/list tag/list vm/application/list vm/availability-set/list-sizes vm/encryption/show
	vm/extension/image/list-names vm/extension/image/list-versions vm/get-instance-view vm/host/get-instance-view
	vm/host/group/get-instance-view vm/identity/show vm/image/list-offers vm/image/list-publishers vm/image/list-skus
	vm/image/terms/show vm/list-ip-addresses vm/list-sizes vm/list-skus vm/list-usage vm/list-vm-resize-options
	vm/monitor/metrics/list-definitions vm/unmanaged-disk/list vmss/application/list vmss/encryption/show
	vmss/extension/image/list-names vmss/extension/image/list-versions vmss/get-instance-view vmss/identity/show
	vmss/list-instance-connection-info vmss/list-instance-public-ips vmss/list-instances vmss/list-skus
	vmss/nic/list-vm-nics webapp/config/access-restriction/show webapp/config/hostname/list webapp/config/show
	webapp/config/snapshot/list webapp/cors/show webapp/deleted/list webapp/deployment/slot/list webapp/identity/show
	webapp/list-instances webapp/list-runtimes webapp/log/tail webapp/traffic-routing/show
	webapp/vnet-integration/list webapp/webjob/continuous/list webapp/webjob/triggered/list`;
