//go:build acceptance

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestOneGeneratorNeverLeavesTwoPinnedSinksDisagreeing(t *testing.T) {
	slow(t)
	t.Parallel()
	const sinks = `
		ephemeral "mayfly_secretsmanager_random_password" "it" { exclude_punctuation = true }
		ephemeral "random_password" "it" { length = 32 }
		ephemeral "mayfly_secretsmanager_secret_version" "it" { secret_id = "source" }
		resource "mayfly_secretsmanager_secret_version" "first" {
		  secret_id                = "first"
		  secret_string_wo         = %[1]s
		  secret_string_wo_version = %[2]d
		}
		resource "mayfly_kubernetes_secret" "second" {
		  metadata {
		    name      = "second"
		    namespace = var.namespace
		  }
		  data_wo          = { password = %[1]s }
		  data_wo_revision = %[2]d
		}`
	for value, isGenerated := range map[string]bool{
		"ephemeral.mayfly_secretsmanager_random_password.it.random_password": true,
		"ephemeral.random_password.it.result":                                true,
		"ephemeral.mayfly_secretsmanager_secret_version.it.secret_string":    false,
		`"changeme"`: false,
	} {
		t.Run(value, func(t *testing.T) {
			w := alone(t)
			w.emptySecret("first")
			w.putSecret("source", w.marker())
			w.configure(sinks, value, 1)
			w.KubeTap.Inject("kubernetes:POST", 1, tap.Refuse(http.StatusForbidden, "Forbidden", "not today"))
			w.applyFails().has("not today")
			if !isGenerated {
				w.putSecret("source", w.marker())
				w.putSecret("first", w.marker())
				w.apply().has("1 added")
				return
			}
			w.applyFails().has("disagree for good", `secret "first"`, "/second").lacks("Creating...")
			w.configure(sinks, value, 2)
			w.apply()
			equal(w, "the two values", w.kubeData("second")["password"], w.liveSecret("first"))
			w.planIsEmpty()
		})
	}
}

func TestAnIgnoredPinIsHonouredBesideATrackingNamesake(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		imported := w.putParameter("/it", w.marker())
		w.setValue()
		const config = `
			import {
			  to = mayfly_ssm_parameter.pinned
			  id = "/it"
			}
			resource "mayfly_ssm_parameter" "pinned" {
			  name             = "/it"
			  value_wo         = var.value
			  value_wo_version = 1
			  lifecycle { ignore_changes = [value_wo_version] }
			}
			resource "mayfly_ssm_parameter" "tracking" {
			  name     = "/it"
			  region   = "us-west-2"
			  value_wo = var.value
			}`
		w.configure(config)
		w.apply()
		w.planIsEmpty()
		value := w.setValue()
		w.apply().has(oneUpdate)
		equal(w, "the imported parameter", w.liveParameter("/it"), imported)
		west := ssm.NewFromConfig(w.Direct, func(o *ssm.Options) { o.Region = "us-west-2" })
		tracking := must(west.GetParameter(w.Context(), &ssm.GetParameterInput{Name: new("/it"), WithDecryption: new(true)}))
		equal(w, "the tracking parameter", *tracking.Parameter.Value, value)
	})
}

func TestADroppedKeyGoesThoughTheGeneratedNameIsIgnored(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const config = `
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    generate_name = "it-"
			    namespace     = var.namespace
			  }
			  data_wo = { kept = var.value, hidden = var.value, revoked = var.value }
			  lifecycle { ignore_changes = [metadata] }
			}`
		first := w.setValue()
		w.configure(config)
		w.apply()
		name := w.kubeSecrets()[0].Name
		dropped := strings.Replace(config, ", revoked = var.value", "", 1)
		w.configure("%s", dropped)
		w.apply().has(`removes "revoked"`)
		equal(w, "the Secret", w.kubeData(name), data{"kept": first, "hidden": first})

		second := w.setValue()
		w.configure("%s", strings.Replace(dropped, "[metadata]", `[metadata, data_wo["hidden"]]`, 1))
		w.apply().lacks("removes")
		equal(w, "the Secret with one key ignored", w.kubeData(name), data{"kept": second, "hidden": first})
		w.planIsEmpty()
	})
}

func TestTagsThatLeaveNoRoomForTheMarkFailThePlan(t *testing.T) {
	p, tags := newTagged(t), data{}
	for i := range 49 {
		tags[fmt.Sprint("tag", i)] = "x"
	}
	p.plan("%s", p.config(toJSON(tags)))
	p.provider = defaultTags(`{"team": "shop"}`)
	p.planFails("%s", p.config(toJSON(tags))).has("50 tags", "at most 49")
}
